// <link-card url endpoint token size theme>: a link's card, in a box whose size never changes.
// The server draws the card, so it is the same as `include=html`. See docs/browser.md.
(() => {
  "use strict";
  if (customElements.get("link-card")) return;

  const HOME = new URL(document.currentScript?.src || location.href).origin;
  const BATCH = 20; // The most links that the API takes at once.
  const MOST_TRIES = 30; // About two minutes of a pending card.
  const MOST_FAILURES = 4;
  const TAGS = /^(a|b|bdi|circle|details|div|img|path|rect|span|summary|svg|time)$/;

  // Constructed sheets need no `style-src` in the page's content security policy.
  const sheetOf = (text) => {
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(text);
    return sheet;
  };
  const BOX_STYLE = sheetOf(`
    :host { display: block; width: 520px; max-width: 100%; container-type: inline-size; color-scheme: light }
    :host([hidden]) { display: none }
    :host([theme=dark]) { color-scheme: dark }
    :host([theme=auto]) { color-scheme: light dark }
    .box { height: calc(100cqw / 1.91 + 144px); font: 400 14px/1.45 system-ui, sans-serif; white-space: normal }
    :host([size=compact]) .box { height: 144px }
    :host([size=compact]) .cover { display: none }
    .box > *, .box .linkcard { box-sizing: border-box; height: 100%; max-width: none }
    .plain { display: flex; flex-direction: column; overflow: hidden; border: 1px solid light-dark(#dcdfe4, #343a42);
      border-radius: 12px; background: light-dark(#fff, #1c1f24); color: light-dark(#59626d, #a4adb8); text-decoration: none }
    .address { display: grid; flex: 1; align-content: center; gap: 4px; padding: 0 16px; direction: ltr; text-align: start }
    .address > * { overflow: hidden; text-overflow: ellipsis; white-space: nowrap }
    .address b { color: light-dark(#16191d, #f1f3f5); font-size: 15px }
    .plain[href]:hover .address span { text-decoration: underline }
    .cover { display: grid; flex: none; place-items: center; aspect-ratio: 1.91; color: hsl(var(--hue) 40% 55%); font: 650 14cqw/1 system-ui, sans-serif;
      background: linear-gradient(135deg, hsl(var(--hue) 65% 55% / 0.12), hsl(calc(var(--hue) + 45) 65% 55% / 0.28)) }
    .cover::before { content: attr(data-letter) }
    [aria-busy=true] .cover { background: #8882; color: transparent }
    [aria-busy=true] .address::after { content: ""; width: 60%; height: 8px; margin-top: 6px; border-radius: 4px; background: #8883 }
    @media (prefers-reduced-motion: no-preference) {
      [aria-busy=true] :is(.cover, .plain .address) { animation: pulse 1s ease-in-out infinite alternate }
    }
    @keyframes pulse { to { opacity: 0.55 } }
    .box .linkcard--large .linkcard__tile--file { width: auto; aspect-ratio: 1.91; font-size: 18px }
    .box .linkcard--large .linkcard__tile--file svg { width: 14cqw; height: auto }
    .box .linkcard__picture--small img { object-fit: scale-down }
    .box .linkcard__text { min-height: 0; padding-block: 0 }
    .box .linkcard__text > * { flex: none }
    .box .linkcard__facts { max-height: 24px }
    .box .linkcard__description { -webkit-line-clamp: 2 }
    .box .linkcard__description:has(~ span) { -webkit-line-clamp: 1 }
    .box :is(.linkcard__facts, .linkcard__labels) ~ .linkcard__byline,
    .box .linkcard__description:has(~ .linkcard__labels) { display: none }
    .box .linkcard__title:has(~ .linkcard__facts ~ .linkcard__labels) { -webkit-line-clamp: 1 }
    .box .linkcard-frame--compact > .linkcard__veil { max-height: none }
    .box .linkcard--removed { text-align: center }
  `);

  const cardStyles = new Map(); // By endpoint.
  function cardStyleOf(endpoint) {
    const load = async () => {
      const response = await fetch(`${endpoint}/static/previews/card.css`);
      if (!response.ok) throw new Error(`The stylesheet gave ${response.status}.`);
      return sheetOf(await response.text());
    };
    if (!cardStyles.has(endpoint)) {
      cardStyles.set(endpoint, load());
      cardStyles.get(endpoint).catch(() => cardStyles.delete(endpoint));
    }
    return cardStyles.get(endpoint);
  }

  // The server escapes all text. This also keeps a forged `endpoint` from running scripts.
  let policy;
  function parsed(html) {
    policy ??= window.trustedTypes?.createPolicy("link-card", { createHTML: (text) => text });
    const template = document.createElement("template");
    template.innerHTML = policy ? policy.createHTML(html) : html;
    for (const node of template.content.querySelectorAll("*")) {
      if (!TAGS.test(node.localName)) node.remove();
      for (const { name, value } of [...node.attributes]) {
        const isUnsafe = name.endsWith("href") ? !/^https?:\/\//i.test(value) : /^(on|style)/.test(name);
        if (isUnsafe) node.removeAttribute(name);
      }
    }
    return template.content.firstElementChild;
  }

  function make(tag, className, ...children) {
    const node = Object.assign(document.createElement(tag), { className });
    node.append(...children);
    return node;
  }

  function addressOf(typed) {
    const text = /^https?:\/\//i.test(typed) ? typed : `https://${typed}`;
    const address = URL.canParse(text) ? new URL(text) : null;
    return address?.username || address?.password ? null : address;
  }

  const hostOf = (typed) => addressOf(typed)?.hostname.replace(/^www\./, "") ?? "";

  // Stands in for the picture of a large card that has none.
  function coverOf(host) {
    const cover = make("span", "cover");
    cover.ariaHidden = "true";
    cover.dataset.letter = host.slice(0, 1).toUpperCase();
    cover.style.setProperty("--hue", [...host].reduce((hue, c) => (hue * 31 + c.charCodeAt()) % 360, 0));
    return cover;
  }

  function plainLink(url) {
    const [host, address] = [hostOf(url), addressOf(url)];
    const text = make("span", "address", make("b", "", host), make("span", "", url));
    const link = make("a", "plain", coverOf(host), text);
    return Object.assign(link, address && { href: address.href, rel: "nofollow noopener noreferrer ugc" });
  }

  // The server draws a card compact if it has no wide picture, but a large box must be filled.
  function enlarge(drawn, card) {
    const link = drawn.querySelector(".linkcard") ?? drawn;
    drawn.classList.replace("linkcard-frame--compact", "linkcard-frame--large");
    if (!link.classList.replace("linkcard--compact", "linkcard--large")) return;
    link.querySelector(".linkcard__picture")?.classList.add("linkcard__picture--small");
    if (!card.image && !card.file && card.status !== "removed") link.prepend(coverOf(hostOf(card.final_url ?? card.url)));
  }

  const queue = new Set();
  function enqueue(job) {
    if (queue.add(job).size > 1) return;
    if (document.readyState === "loading") document.addEventListener("readystatechange", flush, { once: true });
    else setTimeout(flush, 10);
  }

  // Sends one request for every 20 links that share their options.
  function flush() {
    const jobs = [...queue].filter((job) => job.isWanted());
    queue.clear();
    // The first answer comes at once, so that no cached card waits for a new one.
    const optionsOf = (job) => JSON.stringify({ ...job.options, wait: Math.min(Math.ceil(job.tries / 5), 5) });
    for (const [options, alike] of Map.groupBy(jobs, optionsOf)) {
      const byUrl = [...Map.groupBy(alike, (job) => job.url)];
      while (byUrl.length) send(JSON.parse(options), byUrl.splice(0, BATCH));
    }
  }

  async function send({ endpoint, token, ...options }, batch) {
    let resultAt;
    try {
      const request = fetch(`${endpoint}/api/v1/previews`, {
        method: "POST",
        headers: { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }) },
        body: JSON.stringify({ urls: batch.map(([url]) => url), include: "html", ...options }),
        signal: AbortSignal.timeout(30_000),
      });
      const [response, style] = await Promise.all([request, cardStyleOf(endpoint)]);
      const body = await response.json();
      const error = { ...body, status: response.status, retry_after: Number(response.headers.get("Retry-After")) };
      resultAt = (index) => (body.results ? { ...body.results[index], style } : { error });
    } catch (cause) {
      resultAt = () => ({ error: { status: 0, code: "no_answer", detail: cause.message } });
    }
    batch.forEach(([, jobs], index) => jobs.forEach((job) => job.isWanted() && job.take(resultAt(index))));
  }

  class LinkCard extends HTMLElement {
    static observedAttributes = ["url", "endpoint", "token", "size", "theme"];
    #box = make("div", "box");
    #job = null; // What is being asked for. Answers to an earlier job are dropped.
    #html = null; // Of the card that is shown.

    constructor() {
      super();
      this.attachShadow({ mode: "open", delegatesFocus: true }).append(this.#box);
      this.shadowRoot.adoptedStyleSheets = [BOX_STYLE];
    }

    connectedCallback() {
      if (!this.#html || this.#job) this.reload();
    }

    attributeChangedCallback(name, before, now) {
      if (before === now || (name === "token" && this.#html && !this.#job)) return;
      if (name === "url" || name === "size") this.#html = null;
      this.#job = {};
      if (this.isConnected) this.reload();
    }

    // Asks again, as after an event. A card that is shown stays until the answer comes.
    reload() {
      const given = (name) => this.getAttribute(name)?.trim() ?? "";
      const options = {
        endpoint: (given("endpoint") || HOME).replace(/(\/api\/v1(\/previews?)?)?\/?$/, ""),
        token: given("token"),
        size: this.getAttribute("size") === "compact" ? "compact" : "large",
        theme: ["dark", "auto"].find((theme) => theme === this.getAttribute("theme")) ?? "light",
      };
      const job = (this.#job = { url: given("url"), options, tries: 0, failures: 0 });
      job.isWanted = () => this.#job === job && this.isConnected;
      job.take = ({ card, style, error }) => (card ? this.#take(job, card, style) : this.#fail(job, error));
      if (!this.#html) {
        this.#show(plainLink(job.url));
        this.#setState(job.url ? "loading" : "failed");
      }
      if (job.url) enqueue(job);
    }

    #take(job, card, style) {
      const isPending = card.status === "pending";
      if (card.html !== this.#html && (!isPending || card.final_url)) {
        let drawn;
        try {
          drawn = parsed(card.html);
        } catch (cause) {
          return this.#fail(job, { status: 403, code: "trusted_types", detail: cause.message });
        }
        if (job.options.size === "large") enlarge(drawn, card);
        this.shadowRoot.adoptedStyleSheets = [style, BOX_STYLE];
        this.#html = card.html;
        this.#show(drawn);
      }
      if (!isPending) {
        this.#job = null;
        this.#setState(card.status);
      } else if (++job.tries < MOST_TRIES) {
        setTimeout(enqueue, job.tries > 1 ? 200 : 0, job);
      } else {
        this.#fail(job, { status: 202, code: "pending", detail: "The link is still being fetched." });
      }
    }

    #fail(job, error) {
      const mayPass = [0, 429].includes(error.status) || error.status >= 500;
      if (mayPass && ++job.failures < MOST_FAILURES) setTimeout(enqueue, 1000 * (error.retry_after || 3 ** job.failures), job);
      if (!this.#html || this.getAttribute("state") === "loading") this.#setState("failed");
      this.dispatchEvent(new CustomEvent("link-card-error", { bubbles: true, composed: true, detail: error }));
    }

    #setState(state) {
      this.#box.ariaBusy = String(state === "loading");
      this.setAttribute("state", state);
    }

    #show(drawn) {
      const hadFocus = this.shadowRoot.activeElement;
      const link = drawn.querySelector(".linkcard") ?? drawn;
      link.part = "card";
      if (this.hasAttribute("target")) link.target = this.getAttribute("target");
      this.#box.replaceChildren(drawn);
      if (hadFocus) link.focus({ preventScroll: true });
    }
  }

  // Frameworks set properties rather than attributes.
  for (const name of LinkCard.observedAttributes) {
    Object.defineProperty(LinkCard.prototype, name, {
      get() { return this.getAttribute(name); },
      set(value) { this.setAttribute(name, value ?? ""); },
    });
  }
  customElements.define("link-card", LinkCard);
})();
