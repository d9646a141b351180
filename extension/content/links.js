// Outlines the page's links and labels them with their targets' ratings. Injecting it again turns it off.
// Only links that come into view are outlined and looked up.

/* global ask, chip, createPanel, h */

void (async () => {
  const UNFOLLOWED = /(^|[\s,])(nofollow|ugc|sponsored)($|[\s,])/i;
  const OUTLINES = { followed: "2px solid #16a34a", unfollowed: "2px dashed #e11d48" };
  const DEBOUNCE_MS = 250;

  const scope = /** @type {{ linkOverlay?: AbortController }} */ (globalThis);
  if (scope.linkOverlay?.signal.aborted === false) return scope.linkOverlay.abort();
  const overlay = (scope.linkOverlay = new AbortController());
  const { signal } = overlay;

  const { host, body } = createPanel((await ask({ ask: "styles" })).value ?? "", "layer");
  if (signal.aborted) return;
  /** @type {Map<HTMLAnchorElement, { href: string, outline: Animation, label: HTMLElement }>} */
  const inView = new Map();
  /** @type {Map<HTMLAnchorElement, string>} */
  const observed = new Map();
  /** @type {Map<string, import("../worker/overlays.js").Figure[]>} */
  const ratings = new Map();
  const labels = h("div", "labels");
  const followed = h("span", "key followed");
  const unfollowed = h("span", "key unfollowed");
  const legend = h("span", "note", "Labels: UR | DR");
  const status = h("span", "note");
  const external = h("input", { type: "checkbox", onchange: scan });
  const bar = h("div", { className: "bar", role: "group", ariaLabel: "Links on this page" });
  bar.append(h("b", "brand", "Ripplerank"), followed, unfollowed, legend, status);
  bar.append(
    h("label", "", external, "Other hosts only"),
    h("button", { onclick: () => overlay.abort() }, "Close"),
  );
  body.append(labels, bar);
  document.documentElement.append(host);
  // The top layer is above every z-index, and outside any transform of the page.
  body.popover = "manual";
  body.showPopover();

  let scanTimer = 0;
  let frame = 0;
  const visibility = new IntersectionObserver((entries) => {
    for (const { target, isIntersecting } of entries) {
      (isIntersecting ? mark : unmark)(/** @type {HTMLAnchorElement} */ (target));
    }
    void rate();
  });
  const changes = new MutationObserver(() => {
    scanTimer ||= setTimeout(scan, DEBOUNCE_MS);
  });
  changes.observe(document.body, { childList: true, subtree: true, attributeFilter: ["href", "rel"] });
  addEventListener("scroll", place, { signal, capture: true, passive: true });
  addEventListener("resize", place, { signal });
  addEventListener("keydown", ({ key }) => key === "Escape" && overlay.abort(), { signal });
  signal.addEventListener("abort", () => {
    clearTimeout(scanTimer);
    changes.disconnect();
    visibility.disconnect();
    for (const link of inView.keys()) unmark(link);
    host.remove();
  });
  scan();

  function scan() {
    scanTimer = 0;
    const here = location.href.split("#")[0];
    const links = new Set(
      [...document.querySelectorAll("a")].filter(
        (link) =>
          /^https?:$/.test(link.protocol) &&
          link.href.split("#")[0] !== here &&
          !(external.checked && link.host === location.host),
      ),
    );
    const unfollowedCount = [...links].filter((link) => UNFOLLOWED.test(link.rel)).length;
    followed.textContent = `${(links.size - unfollowedCount).toLocaleString("en")} followed`;
    unfollowed.textContent = `${unfollowedCount.toLocaleString("en")} unfollowed`;
    for (const [link, seenAs] of observed) {
      if (links.has(link) && seenAs === `${link.href} ${link.rel}`) continue;
      observed.delete(link);
      visibility.unobserve(link);
      unmark(link);
    }
    for (const link of links) {
      observed.set(link, `${link.href} ${link.rel}`);
      visibility.observe(link);
    }
    place();
  }

  function mark(/** @type {HTMLAnchorElement} */ link) {
    unmark(link);
    const label = labels.appendChild(h("span", "label"));
    // A finished animation styles the link without changing the page's markup or layout.
    const outline = link.animate(
      { outline: OUTLINES[UNFOLLOWED.test(link.rel) ? "unfollowed" : "followed"] },
      { fill: "forwards" },
    );
    inView.set(link, { href: link.href, outline, label });
  }

  function unmark(/** @type {HTMLAnchorElement} */ link) {
    inView.get(link)?.outline.cancel();
    inView.get(link)?.label.remove();
    inView.delete(link);
  }

  async function rate() {
    const addresses = [...inView.values()].map(({ href }) => href).filter((href) => !ratings.has(href));
    if (addresses.length) {
      for (const address of addresses) ratings.set(address, []);
      const { value, problem } = await ask({ ask: "links", addresses });
      status.textContent = problem?.title ?? "";
      for (const [index, address] of addresses.entries()) {
        if (value) ratings.set(address, value[index].figures);
        else ratings.delete(address);
      }
    }
    for (const { href, label } of inView.values()) {
      label.replaceChildren(...(ratings.get(href) ?? []).map(({ name, score }) => chip(name, score)));
    }
    place();
  }

  function place() {
    frame ||= requestAnimationFrame(() => {
      frame = 0;
      // Measure everything before moving anything, so that the page is laid out once.
      const spots = [...inView].map(([link, { label }]) => ({
        label,
        box: link.checkVisibility({ visibilityProperty: true, opacityProperty: true })
          ? link.getClientRects()[0]
          : undefined,
      }));
      for (const { label, box } of spots) {
        label.hidden = !box;
        if (box) label.style.translate = `calc(${box.right + 2}px - 100%) max(0px, ${box.top + 2}px - 100%)`;
      }
    });
  }
})();
