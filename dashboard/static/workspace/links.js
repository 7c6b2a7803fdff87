// The pages of links and charts. Each also works without this script.
const each = (selector, act) => document.querySelectorAll(selector).forEach(act);

// The first box stands for all the links that match, and not only for those on this page.
each("[data-all]", (all) => {
  const boxes = [...all.form.querySelectorAll('li [name="link"]')];
  all.form.addEventListener("change", ({ target }) => {
    if (target === all) for (const box of boxes) box.checked = all.checked;
    else if (boxes.includes(target)) all.checked = false;
    const count = all.checked ? +all.dataset.all : boxes.filter((box) => box.checked).length;
    all.indeterminate = !all.checked && count > 0;
    all.form.querySelector("[data-count]").textContent = `${count.toLocaleString("en")} selected`;
  });
});

// A campaign input that was left alone shows what the target says, as the server will read it.
each("#id_url", (target) => {
  target.addEventListener("input", () => {
    const query = new URLSearchParams(target.value.split("#")[0].replace(/^[^?]*/, ""));
    each('[name^="utm_"]', (input) => {
      const shown = target.form.elements[`initial-${input.name}`];
      if (input.value === shown.value) input.value = shown.value = query.get(input.name) ?? "";
    });
  });
});

each("[data-rows]", (rows) => {
  const list = rows.querySelector("ol");
  const add = rows.querySelector("[data-add]");
  let number = list.children.length;
  add.hidden = false;
  rows.addEventListener("click", ({ target }) => {
    const row = target.closest("li");
    if (target.closest("[data-add]")) {
      list.append(rows.querySelector("template").content.cloneNode(true));
      const inputs = list.lastElementChild.querySelectorAll("input");
      for (const input of inputs) input.name = input.name.replace("NUMBER", number);
      number += 1;
      inputs[0].focus();
    } else if (target.closest("[data-remove]")) {
      row.remove();
      add.focus();
    } else if (target.closest("[data-up]")) {
      row.after(row.previousElementSibling);
      if (!row.previousElementSibling) row.querySelector("input").focus();
    }
  });
});

// A filter applies once it is picked with a pointer. Arrow keys only move through its options.
let isPointing = false;
addEventListener("pointerdown", () => (isPointing = true));
addEventListener("keydown", () => (isPointing = false));
each(".filters select", (select) => select.addEventListener("change", () => isPointing && select.form.requestSubmit()));

each("[data-qr]", (form) => {
  const picture = form.querySelector("img");
  form.addEventListener("change", () => {
    const { color, background } = form.elements;
    const query = new URLSearchParams({ color: color.value, background: background.value });
    const isBlank = color.value === background.value;
    color.setCustomValidity(isBlank ? "The colour and the background are the same." : "");
    if (!isBlank) picture.src = `${picture.src.split("?")[0]}?${query}`;
  });
});

each("[data-chart]", (chart) => {
  const bars = [...chart.children];
  const readout = document.querySelector("[data-readout]");
  const usual = readout.textContent;
  let index = -1;
  const read = (wanted) => {
    index = wanted;
    bars.forEach((bar, n) => bar.classList.toggle("is-read", n === index));
    readout.textContent = bars[index]?.querySelector("title").textContent ?? usual;
  };
  chart.addEventListener("pointerover", ({ target }) => read(bars.indexOf(target.parentElement)));
  chart.addEventListener("mouseleave", () => read(-1));
  chart.addEventListener("blur", () => read(-1));
  chart.addEventListener("keydown", ({ key }) => {
    if (key === "ArrowLeft") read(index > 0 ? index - 1 : bars.length - 1);
    if (key === "ArrowRight") read((index + 1) % bars.length);
  });
});

const countries = new Intl.DisplayNames("en", { type: "region" });
each("[data-country]", (label) => {
  const code = label.dataset.country;
  if (/^[A-Z]{2}$/.test(code)) label.textContent = countries.of(code);
});
