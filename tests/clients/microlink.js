// Usage: node microlink.js '[[url, options], ...]'. Prints what mql gave or threw for each call.
const mql = require("@microlink/mql");

async function main(calls) {
  const outcomes = [];
  for (const [url, options] of calls) {
    try {
      const { status, data } = await mql(url, options);
      outcomes.push({ status, data });
    } catch ({ name, status, code, description, statusCode }) {
      outcomes.push({ name, status, code, description, statusCode });
    }
  }
  console.log(JSON.stringify(outcomes));
}

main(JSON.parse(process.argv[2]));
