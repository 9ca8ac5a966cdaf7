// Sorts tables, and puts live charts in the place of static ones. The pages read well without it.
(() => {
  const here = document.currentScript.src;
  const collator = new Intl.Collator(undefined, { numeric: true });

  function sortKey(cell) {
    const numeric = "value" in cell.dataset || cell.classList.contains("n");
    return numeric ? Number(cell.dataset.value?.replace("inf", "Infinity")) : cell.textContent;
  }

  // Cells without a number come last in either direction.
  function compare(a, b, sign) {
    if (Number.isNaN(a) || Number.isNaN(b)) return Number.isNaN(a) - Number.isNaN(b);
    return sign * (typeof a === "number" && typeof b === "number" ? a - b || 0 : collator.compare(a, b));
  }

  function makeSortable(table) {
    const body = table.tBodies[0];
    const rows = [...body.rows];
    const headers = [...table.tHead.lastElementChild.cells];
    headers.forEach((header, column) => {
      const button = document.createElement("button");
      button.type = "button";
      button.append(...header.childNodes);
      header.append(button);
      // Scores are wanted largest first and names from A to Z. A third click undoes the sorting.
      const orders = header.classList.contains("n") ? ["descending", "ascending"] : ["ascending", "descending"];
      button.addEventListener("click", () => {
        const order = orders[orders.indexOf(header.getAttribute("aria-sort")) + 1];
        headers.forEach((other) => other.removeAttribute("aria-sort"));
        const keyed = rows.map((row) => ({ row, key: sortKey(row.cells[column]) }));
        if (order) {
          header.setAttribute("aria-sort", order);
          keyed.sort((a, b) => compare(a.key, b.key, order === "ascending" ? 1 : -1));
        }
        keyed.forEach(({ row }) => body.append(row));
      });
    });
  }

  // A script element works on file://, where fetch() does not.
  function load(src) {
    return new Promise((resolve, reject) => {
      const script = Object.assign(document.createElement("script"), { src, onerror: reject });
      script.onload = () => resolve(script);
      document.head.append(script);
    });
  }

  let vega;

  async function makeLive(chart) {
    const image = chart.querySelector("img");
    vega ??= load(new URL("vega.js", here));
    const [{ spec }] = await Promise.all([load(image.src.replace(/\.svg$/, ".js")), vega]);
    if (spec.usermeta?.elastic) {
      const excess = Math.max(image.getAttribute("width") - chart.clientWidth, 0);
      spec.width = Math.max(spec.width - excess, 140);
    }
    const live = Object.assign(document.createElement("div"), { role: "img", ariaLabel: image.alt });
    await vegaEmbed(live, spec, { actions: false, renderer: "svg", tooltip: { theme: "reportgen" } });
    chart.append(live);
    chart.classList.add("rg-live");
  }

  const observer = new IntersectionObserver(
    (entries) => {
      for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
        observer.unobserve(target);
        makeLive(target);
      }
    },
    { rootMargin: "300px" },
  );

  document.querySelectorAll(".rg-table").forEach(makeSortable);
  document.querySelectorAll(".rg-chart").forEach((chart) => observer.observe(chart));
})();
