const user = (sessionStorage.user ??= `guest-${Math.floor(Math.random() * 1000)}`);
const list = document.querySelector("ol");
const form = document.querySelector("form");
let token = "";

async function post(path, body) {
  const response = await fetch(path, { method: "POST", body: JSON.stringify({ user, ...body }) });
  if (!response.ok) throw new Error(`${path} gave ${response.status}`);
  return response.json();
}

async function renewToken() {
  ({ token } = await post("/token"));
  for (const card of document.querySelectorAll("link-card")) card.token = token;
}

// A card that staff took down has the status "removed", so it is left out.
function cardsOf(message) {
  const shown = message.links.filter((url) => message.cards[url]?.status === "ready");
  return shown.map((url) => {
    const card = Object.assign(document.createElement("link-card"), { url, token, size: "compact", theme: "auto" });
    card.setAttribute("target", "_blank");
    return card;
  });
}

function show(message) {
  let item = document.getElementById(message.id);
  if (!item) {
    item = list.appendChild(document.querySelector("template").content.firstElementChild.cloneNode(true));
    item.id = message.id;
    item.querySelector("b").textContent = message.user;
    item.querySelector("p").textContent = message.text;
  }
  item.querySelector("div").replaceChildren(...cardsOf(message));
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const text = form.text.value;
  form.reset();
  try {
    await post("/messages", { text });
  } catch (error) {
    form.text.value = text;
    alert(`The message was not sent: ${error.message}`);
  }
});

// A token lasts 15 minutes. A card that meets an expired one asks again when it gets the new one.
document.addEventListener("link-card-error", ({ detail }) => detail.status === 401 && setTimeout(renewToken, 1000));
await renewToken().catch(console.error);
new EventSource("/stream").onmessage = (event) => show(JSON.parse(event.data));
