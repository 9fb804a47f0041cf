// Draws the charts of rendering/blocks.py at the width that they have. Colour never carries meaning alone.

const MARKERS = [
  "M-4.5 0a4.5 4.5 0 1 0 9 0a4.5 4.5 0 1 0-9 0",
  "M-4-4h8v8h-8z",
  "M0-5.5L5.5 4h-11z",
  "M0-5.5L5.5 0L0 5.5L-5.5 0z",
  "M0 5.5L5.5-4h-11z",
  "M-2-5h4v3h3v4h-3v3h-4v-3h-3v-4h3z",
  "M5.5 0L-4 5.5v-11z",
  "M-5.5 0L4 5.5v-11z",
];

const looks = (trace) =>
  `series-${trace.look % 7} fill-${trace.look % 4}${trace.origin === "assumed" ? " outline" : ""}`;

function figureText(value, axis) {
  const text = (axis.unit === "percent" ? 100 * value : value).toLocaleString("en-US", {
    maximumSignificantDigits: axis.digits ?? 3,
    maximumFractionDigits: axis.decimals ?? 0,
    roundingPriority: "morePrecision",
    roundingMode: "halfEven", // As Python rounds the tables.
  });
  if (axis.unit === "usd") return /\.\d$/.test(text) ? `$${text}0` : `$${text}`;
  return axis.unit === "percent" ? `${text}%` : text;
}

const axisTitle = (axis) => axis.label + (axis.better ? ` (${axis.better} is better)` : "");

function legend(chart, swatch) {
  const label = (trace) =>
    trace.name + (trace.origin === "assumed" && !trace.name.includes("assumed") ? " (assumed)" : "");
  return html(
    "ul",
    { class: "legend" },
    chart.traces.map((trace) => html("li", {}, swatch(trace), html("bdi", {}, label(trace)))),
  );
}

function drawBars(chart) {
  const stacked = chart.kind === "stacked";
  const rows = chart.categories.map((_, row) =>
    chart.traces
      .map((trace) => ({ trace, value: trace.y[row], bounds: trace.intervals[row] }))
      .filter((bar) => bar.value !== null),
  );
  const sum = (bars) => bars.reduce((total, bar) => total + bar.value, 0);
  const ends = rows.flatMap((bars) =>
    stacked ? [sum(bars)] : bars.flatMap((bar) => [bar.value, ...(bar.bounds ?? [])]),
  );
  const low = Math.min(0, ...ends);
  const range = Math.max(0, ...ends) - low || 1;
  const share = (value) => `${(100 * (value - low)) / range}%`;
  const between = (a, b) => ({ left: share(Math.min(a, b)), width: share(low + Math.abs(a - b)) });

  function track(bars) {
    let end = 0;
    const parts = bars.map(({ trace, value }) =>
      html("i", {
        class: `bar ${looks(trace)}`,
        style: between(end, (end += value)),
        title: `${trace.name}: ${figureText(value, chart.y)}`,
      }),
    );
    const bounds = !stacked && bars[0]?.bounds;
    return html(
      "div",
      { class: "track", style: { "--zero": share(0) } },
      parts,
      bounds && html("i", { class: "whisker", style: between(...bounds) }),
      html("b", {}, bars.length ? figureText(end, chart.y) : "–"),
    );
  }

  const lines = rows.map((bars, row) => [
    html("bdi", {}, chart.categories[row]),
    html("div", {}, stacked || !bars.length ? track(bars) : bars.map((bar) => track([bar]))),
  ]);
  return [
    html("p", { class: "small" }, axisTitle(chart.y)),
    html("div", { class: "bars" }, lines),
    chart.traces.length > 1 && legend(chart, (trace) => html("i", { class: `bar ${looks(trace)}` })),
  ];
}

/** Maps values to pixels from `from` to `to`, with about `count` round ticks. */
function scaleOf(values, axis, from, to, count, fromZero) {
  const isLog = axis.log && values.some((value) => value > 0);
  const warp = isLog ? Math.log10 : (value) => value;
  const warped = values.map(warp).filter(Number.isFinite);
  let [low, high] = warped.length ? [Math.min(...warped), Math.max(...warped)] : [0, 1];
  const startsAtZero = fromZero && !isLog && low >= 0;
  const margin = 0.07 * (high - (startsAtZero ? 0 : low) || Math.abs(high) || 1);
  [low, high] = [startsAtZero ? 0 : low - margin, high + margin];
  if (axis.reverse) [from, to] = [to, from];
  const ticks =
    isLog && high - low > 0.7
      ? logTicks(low, high, count)
      : evenTicks(...(isLog ? [10 ** low, 10 ** high] : [low, high]), count);
  return {
    ticks,
    at: (value) => from + ((Math.max(warp(value), low) - low) / (high - low)) * (to - from) || from,
  };
}

function evenTicks(low, high, count) {
  const rough = (high - low) / count;
  const step = [1, 2, 5, 10]
    .map((each) => each * 10 ** Math.floor(Math.log10(rough)))
    .find((each) => each >= rough);
  const first = Math.ceil(low / step);
  return Array.from(
    { length: Math.floor(high / step) - first + 1 },
    (_, index) => (first + index) * step + 0,
  );
}

function logTicks(low, high, count) {
  const steps = 3 * (high - low) > count ? [1] : [1, 2, 5];
  const ticks = [];
  for (let power = Math.floor(low); power <= high; power += Math.ceil((high - low) / count)) {
    ticks.push(...steps.map((step) => step * 10 ** power));
  }
  return ticks.filter((tick) => tick >= 10 ** low && tick <= 10 ** high);
}

const marker = (trace, x, y, title) =>
  svg(
    "path",
    { class: "marker", d: MARKERS[trace.look % MARKERS.length], transform: `translate(${x} ${y})` },
    title && svg("title", {}, title),
  );

function drawMarks(chart, width) {
  const xAxis = chart.x ?? { label: "" };
  const points = chart.traces.map((trace) =>
    trace.y
      .map((y, at) => ({ x: trace.x[at] ?? at, y, bounds: trace.intervals[at] }))
      .filter((point) => point.y !== null),
  );
  const height = Math.min(300, Math.max(230, 0.55 * width));
  const [right, top, bottom] = [width - 12, 8, height - 44];
  const y = scaleOf(
    points.flat().flatMap((point) => [point.y, ...(point.bounds ?? [])]),
    chart.y,
    bottom,
    top,
    6,
    !chart.y.reverse,
  );
  const left = 12 + 7 * Math.max(1, ...y.ticks.map((tick) => figureText(tick, chart.y).length));
  const x = scaleOf(
    points.flat().map((point) => point.x),
    xAxis,
    left,
    right,
    Math.max(4, Math.round(width / 80)),
    false,
  );
  const xText = (value) => chart.categories[value] ?? figureText(value, { ...xAxis, digits: 6 });
  const xTicks = chart.categories.length ? [...chart.categories.keys()] : x.ticks;

  const traces = chart.traces.map((trace, index) => {
    const own = points[index];
    const every = chart.kind === "lines" && own.length > 12 ? Math.ceil(own.length / 6) : 1;
    return svg(
      "g",
      { class: looks(trace) },
      chart.kind === "lines" &&
        svg("polyline", { points: own.map((point) => `${x.at(point.x)},${y.at(point.y)}`).join(" ") }),
      own.map(
        (point) =>
          point.bounds &&
          svg("path", {
            class: "range",
            d: `M${x.at(point.x)} ${y.at(point.bounds[0])}V${y.at(point.bounds[1])}`,
          }),
      ),
      own.map(
        (point, at) =>
          at % every === Math.floor((index * every) / chart.traces.length) &&
          marker(
            trace,
            x.at(point.x),
            y.at(point.y),
            `${trace.name}: ${figureText(point.y, chart.y)} at ${xText(point.x)}`,
          ),
      ),
    );
  });
  const drawing = svg(
    "svg",
    { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": chart.title },
    y.ticks.map((tick) => [
      svg("path", { class: "grid", d: `M${left} ${y.at(tick)}H${right}` }),
      svg("text", { x: left - 8, y: y.at(tick) + 4, "text-anchor": "end" }, figureText(tick, chart.y)),
    ]),
    xTicks.map((tick) => [
      svg("path", { class: "axis", d: `M${x.at(tick)} ${bottom}v4` }),
      svg(
        "text",
        { x: x.at(tick), y: bottom + 18, "text-anchor": "middle" },
        shortened(xText(tick), Math.max(10, Math.floor((right - left) / xTicks.length / 7))),
      ),
    ]),
    svg("path", { class: "axis", d: `M${left} ${bottom}H${right}` }),
    svg("text", { x: width / 2, y: height - 4, "text-anchor": "middle" }, axisTitle(xAxis)),
    traces,
  );
  const swatch = (trace) => svg("svg", { class: looks(trace), viewBox: "-7 -7 14 14" }, marker(trace, 0, 0));
  return [html("p", { class: "small" }, axisTitle(chart.y)), drawing, legend(chart, swatch)];
}

function startCharts() {
  for (const figure of document.querySelectorAll("[data-chart]")) {
    const chart = JSON.parse(figure.dataset.chart);
    for (const [index, trace] of chart.traces.entries()) trace.look = trace.style ?? index;
    const drawing = figure.appendChild(html("div"));
    if (chart.kind === "bars" || chart.kind === "stacked") {
      refill(drawing, drawBars(chart));
      continue;
    }
    let drawnAt = 0;
    const draw = () =>
      figure.clientWidth !== drawnAt && refill(drawing, drawMarks(chart, (drawnAt = figure.clientWidth)));
    draw();
    addEventListener("resize", draw);
  }
}
