// Keeps the costs in the rest of the page in step with the cost panel, which alone works them out.

/** Returns a function that shows each system's `month` and `hour` wherever the report has them. */
function costFigures({ systems, contenders, sentences }) {
  const all = (selector, within = document) => [...within.querySelectorAll(selector)];
  const cells = all("[data-cost-of]");
  const nameOf = (cell) => cell.closest("tr").cells[0].textContent;
  const prose = all(".verdict, [data-name=figures] .plain").map(({ lastChild }) => [lastChild, lastChild.data]);
  const chart = document.querySelector("figure[data-name=accuracy-cost]");
  let dearestAsRun;

  function cheapest(prices, period) {
    const least = Math.min(...contenders.map((name) => prices.get(name)[period]));
    return contenders.filter((name) => prices.get(name)[period] <= least * (1 + 1e-6));
  }

  function showCells(prices, volume) {
    for (const cell of cells.filter((each) => prices.has(nameOf(each)))) {
      const [name, period] = [nameOf(cell), cell.dataset.costOf];
      const [best, tied] = cheapest(prices, period);
      cell.textContent = dollars(prices.get(name)[period], period === "hour" ? 1 : undefined);
      cell.title = cell.classList.toggle("best", best === name && !tied) ? "Best" : "";
      if (period === "month")
        cell.closest("table").rows[0].cells[cell.parentElement.cellIndex].textContent = `cost for ${volume}`;
    }
  }

  function showTile(tile, prices, volume) {
    const names = cheapest(prices, "month");
    const figure = cells.find((cell) => nameOf(cell) === names[0])?.parentElement.textContent;
    const sole = [names[0], " ", html("span", {}, `${figure} for ${volume}`)];
    refill(tile, tile.firstChild, " ", names.length > 1 ? `a tie of ${names.join(", ")}` : sole);
  }

  /** The ticks stay where they are, and stand for 1, 2 or 5 times a power of ten of what they did. */
  function showChart(prices, volume) {
    const [shapes, ticks] = [all("[data-series]", chart), all("[data-tick]", chart)];
    const costOf = (shape) => prices.get(shape.dataset.series)?.month ?? 0;
    const dearest = Math.max(...shapes.map(costOf));
    const growth = dearest / (dearestAsRun ??= dearest) || 1;
    const power = 10 ** Math.floor(Math.log10(growth));
    const zoom = power * [1, 2, 5, 10].find((step) => power * step >= growth);
    const [zero, next] = ticks.map((tick) => parseFloat(tick.getAttribute("x")));
    for (const tick of ticks) {
      const amount = Number((zoom * tick.dataset.tick).toPrecision(3));
      tick.textContent = Number.isInteger(amount) ? `$${grouped(amount)}` : dollars(amount);
    }
    for (const shape of shapes) {
      const x = zero + ((next - zero) * costOf(shape)) / (zoom * ticks[1].dataset.tick);
      if (shape.points) for (const point of shape.points) point.x = x;
      else shape.setAttribute("x", `${x}%`);
    }
    ticks.at(-1).nextElementSibling.textContent = `dollars for ${volume} (lower is better)`;
  }

  return (prices, volume, isChanged) => {
    showCells(prices, volume);
    if (byId("cheapest")) showTile(byId("cheapest"), prices, volume);
    if (chart) showChart(prices, volume);
    // What only the report can work out is not left standing beside costs that contradict it.
    for (const [node, text] of prose)
      node.data = isChanged ? sentences.reduce((rest, each) => rest.replace(` ${each}`, ""), text) : text;
    for (const part of all("[data-name=trade-offs] p")) part.hidden = isChanged;
    const isRepriced = systems.some((each) => dollars(each.usd_per_hour, 1) !== dollars(prices.get(each.name).hour, 1));
    document.querySelector(".as-run").hidden = isRepriced;
    for (const note of all(".if-changed")) note.hidden = !isChanged;
  };
}
