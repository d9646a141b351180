// Shows ratings under each organic search result, and a summary above the list.

/* global ask, chip, createPanel, findResults, h */

(() => {
  /** @typedef {import("../worker/overlays.js").RatedResults} RatedResults */

  const DEBOUNCE_MS = 100;

  let styles = "";
  /** @type {Map<Element, ReturnType<typeof createPanel>>} Keyed by a result's box, or by the list. */
  const panels = new Map();
  /** @type {{ question: string, value?: RatedResults | null, problem?: import("../lib/problems.js").Problem }} */
  let latest = { question: "" };
  let scheduled = false;
  let updates = Promise.resolve();

  new MutationObserver(schedule).observe(document.body, {
    childList: true,
    subtree: true,
    attributeFilter: ["href"],
  });
  chrome.storage.onChanged.addListener(refresh);
  document.addEventListener("visibilitychange", () => {
    if (latest.problem && !document.hidden) refresh();
  });
  updates = update();

  /** Results arrive as a burst of changes. Wait for it to end, so that one request rates them all. */
  function schedule() {
    if (scheduled) return;
    scheduled = true;
    setTimeout(() => {
      scheduled = false;
      updates = updates.then(update);
    }, DEBOUNCE_MS);
  }

  function refresh() {
    updates = updates.then(() => {
      latest = { question: "" };
      return update();
    });
  }

  async function update() {
    const { list, results } = findResults();
    if (!list || !results.size) return keepPanels([]);
    const question = JSON.stringify([...results.values()]);
    const fresh = question !== latest.question;
    if (fresh) {
      styles ||= (await ask({ ask: "styles" })).value ?? "";
      latest = { question, ...(await ask({ ask: "results", results: [...results.values()] })) };
    }
    const { value: report, problem } = latest;
    if (!report && !problem) return keepPanels([]);

    const boxes = report ? [...results.keys()] : [];
    keepPanels([list, ...boxes]);
    // The engine's own scripts may drop a panel at any time. Leaving the others alone keeps focus and hover.
    if (fresh || !panels.get(list)?.host.isConnected) {
      const content = report
        ? [...describe(report.summary), h("button", { onclick: () => download(report.csv) }, "Export CSV")]
        : [
            h("span", "note", `${problem?.title}. ${problem?.detail}`),
            h("button", { onclick: refresh }, "Retry"),
          ];
      list.before(draw(list, "strip", [h("b", "brand", "Ripplerank"), ...content]));
    }
    for (const [index, box] of boxes.entries()) {
      if (report && (fresh || !panels.get(box)?.host.isConnected)) {
        box.append(draw(box, "row", describe(report.rows[index])));
      }
    }
  }

  function keepPanels(/** @type {Element[]} */ owners) {
    const kept = new Set(owners);
    for (const [owner, { host }] of panels) {
      if (kept.has(owner)) continue;
      host.remove();
      panels.delete(owner);
    }
  }

  /**
   * @param {Element} owner
   * @param {string} className
   * @param {Node[]} content
   */
  function draw(owner, className, content) {
    const panel = panels.get(owner) ?? createPanel(styles, className);
    panels.set(owner, panel);
    panel.body.role = "group";
    panel.body.ariaLabel = className === "strip" ? "Ripplerank summary" : "Ripplerank ratings";
    // An engine's dark theme is its own setting, not the system's, so follow the colour of its text.
    panel.body.style.color = getComputedStyle(document.body).color;
    panel.body.replaceChildren(...content);
    return panel.host;
  }

  function describe(/** @type {import("../worker/overlays.js").Row} */ { figures, note }) {
    return [
      ...figures.map(({ name, score, note }) =>
        h("span", "figure", chip(name, score), ...(note ? [h("span", "note", note)] : [])),
      ),
      ...(note ? [h("span", "note remark", note)] : []),
    ];
  }

  function download(/** @type {string} */ csv) {
    const query = new URLSearchParams(location.search).get("q") ?? "";
    const words = query.slice(0, 60).match(/[\p{L}\p{N}]+/gu) ?? ["results"];
    const href = URL.createObjectURL(new Blob([csv], { type: "text/csv" }));
    h("a", { href, download: `ripplerank-${words.join("-")}.csv` }).click();
    URL.revokeObjectURL(href);
  }
})();
