// Progressive enhancement: the page works without this script.
const announce = (text) => (document.getElementById("announcement").textContent = text);

for (const button of document.querySelectorAll("[data-copies]")) {
  button.hidden = false;
  button.addEventListener("click", async () => {
    const source = document.getElementById(button.dataset.copies);
    try {
      await navigator.clipboard.writeText(source.textContent);
      button.textContent = announce("Copied");
    } catch {
      getSelection().selectAllChildren(source); // Plain http has no clipboard.
      button.textContent = announce("Selected");
    }
    setTimeout(() => (button.textContent = "Copy"), 2000);
  });
}

addEventListener("submit", ({ submitter }) => {
  submitter?.classList.add("button--busy");
  announce("Working…");
});

addEventListener("pageshow", () => {
  for (const button of document.querySelectorAll(".button--busy")) button.classList.remove("button--busy");
});
