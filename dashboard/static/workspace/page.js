// What every page of the workspace shares. Each page also works without it.
const announce = (text) => (document.getElementById("announcement").textContent = text);

async function writeClipboard(text) {
  if (navigator.clipboard) return navigator.clipboard.writeText(text);
  // Plain http has no clipboard API.
  const put = (event) => (event.clipboardData.setData("text/plain", text), event.preventDefault());
  addEventListener("copy", put);
  const copied = document.execCommand("copy");
  removeEventListener("copy", put);
  if (!copied) throw new Error("The browser refused to copy.");
}

async function copy(button) {
  const show = (label, icon) => {
    button.querySelector("span").textContent = label;
    button.querySelector("use").setAttribute("href", `#i-${icon}`);
    button.classList.toggle("is-done", icon === "check");
  };
  await writeClipboard(button.dataset.copy);
  show(announce("Copied"), "check");
  setTimeout(() => show("Copy", "copy"), 2500);
}

for (const button of document.querySelectorAll("[data-copy]")) {
  button.hidden = false;
  button.addEventListener("click", () => copy(button).catch(() => prompt("Copy this:", button.dataset.copy)));
}

// A link that this tab has just shortened goes to the clipboard, where the browser allows it.
const shortened = document.querySelector("#shortened [data-copy]");
if (shortened) {
  shortened.focus();
  if (sessionStorage.shortening) copy(shortened).catch(() => {});
}
delete sessionStorage.shortening;

addEventListener("submit", (event) => {
  const { target: form, submitter } = event;
  if (form.method !== "post") return;
  const question = submitter?.dataset.confirm ?? form.dataset.confirm;
  // The answer to a second click would replace the first one, which may show a secret only once.
  if (form.ariaBusy || (question && !confirm(question))) return event.preventDefault();
  form.ariaBusy = "true";
  setTimeout(() => (form.ariaBusy = null), 10_000); // In case the person stops the request.
  if ("shortens" in form.dataset) sessionStorage.shortening = "yes";
});
addEventListener("pageshow", () => {
  for (const form of document.forms) form.ariaBusy = null;
});

// Back and Reload open a page, where the browser would offer to send the form again.
if (document.body.dataset.reopens) history.replaceState(null, "", document.body.dataset.reopens);

// An element with data-poll is replaced by its namesake from that address, until that has none.
async function poll(element) {
  while (element?.dataset.poll) {
    await new Promise((resolve) => setTimeout(resolve, 1000));
    const response = await fetch(element.dataset.poll).catch(() => null);
    if (!response || response.status >= 500) continue;
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    const fresh = page.getElementById(element.id);
    if (fresh) element.replaceWith(fresh);
    element = fresh;
  }
  announce(element?.querySelector("h1")?.textContent ?? "");
}
document.querySelectorAll("[data-poll]").forEach(poll);

const menu = document.querySelector("[data-menu]");
addEventListener("click", ({ target }) => menu?.contains(target) || menu?.removeAttribute("open"));
addEventListener("keydown", ({ key, target }) => {
  if (key !== "Escape" || !menu?.open) return;
  menu.open = false;
  if (menu.contains(target)) menu.querySelector("summary").focus();
});

document.querySelector('[aria-invalid="true"]')?.focus();

for (const input of document.querySelectorAll("[data-max-bytes]")) {
  const { maxBytes, tooLarge } = input.dataset;
  input.addEventListener("change", () => input.setCustomValidity(input.files[0]?.size > maxBytes ? tooLarge : ""));
}
