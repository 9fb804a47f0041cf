// The cost panel: monthly costs and break-evens under assumptions that the reader can change.

/** Writes an amount to the cent or, if it is under `least`, to a hundredth of one. */
function dollars(amount, least = 0.01) {
  if (amount > 0 && amount < 1e-4) return "<$0.0001";
  const digits = amount >= least || amount === 0 ? 2 : 4;
  const format = { style: "currency", currency: "USD", roundingMode: "halfEven" };
  return amount.toLocaleString("en-US", { ...format, minimumFractionDigits: digits });
}

function startCosts(costs) {
  const FLAGS = {
    hours: (value) => `--hours-per-month ${value}`,
    gpuPrice: (value) => `--gpu-price ${value}`,
    gpuSpeed: (value) => `--gpu-speed ${value}`,
    machinePrice: (value) => `--machine-price ${value}`,
    utilisation: (value) => `--utilisation ${Number((value / 100).toPrecision(12))}`,
    fixed: (value) => `--fixed-monthly ${value}`,
    reserved: (value) => (value ? "--reserved" : "--on-demand"),
  };
  const showElsewhere = costFigures(costs);
  const form = byId("assumptions");
  const hosted = costs.systems.filter((system) => system.kind === "hosted");
  const own = costs.systems.filter((system) => system.kind === "self-hosted");
  const priceField = (system) => (system.origin === "measured" ? "machinePrice" : "gpuPrice");
  const hasAssumedSpeed = (system) => system.origin === "assumed" && system.speed === costs.gpuSpeed;

  const given = { hours: costs.hours };
  for (const system of own) {
    Object.assign(given, {
      utilisation: Number((100 * costs.utilisation).toPrecision(12)),
      fixed: costs.fixed,
      reserved: costs.reserved ? "yes" : "",
    });
    given[priceField(system)] = system.machine_price;
    if (hasAssumedSpeed(system)) given.gpuSpeed = costs.gpuSpeed;
  }
  for (const field of [...form.elements]) if (!(field.name in given)) field.parentElement.remove();

  byId("plans").hidden = !own.length;

  const value = (name) => form.elements[name].valueAsNumber;
  const hosting = (system) =>
    hostingOf({
      price: value(priceField(system)),
      speed: hasAssumedSpeed(system) ? value("gpuSpeed") : system.speed,
      utilisation: value("utilisation") / 100,
      fixed: value("fixed"),
      reserved: Boolean(form.elements.reserved.value),
    });

  const monthly = (system) =>
    system.kind === "hosted" ? value("hours") * system.usd_per_hour : hosting(system).monthly(value("hours"));
  const hourly = (system) => (system.kind === "hosted" ? system.usd_per_hour : hosting(system).perAudioHour);
  const volume = () => `${grouped(value("hours"), 6)} hours a month`;

  function table(id, words, figures, rows) {
    const head = [
      words.map((name) => html("th", { scope: "col" }, name)),
      figures.map((name) => html("th", { scope: "col", class: "figure" }, name)),
    ];
    const body = rows.map((cells) => html("tr", {}, cells));
    return html(
      "div",
      { class: "scroller" },
      html("table", { id }, html("thead", {}, html("tr", {}, head)), html("tbody", {}, body)),
    );
  }

  function monthlyTable() {
    const ordered = costs.systems.toSorted((a, b) => monthly(a) - monthly(b));
    const rows = ordered.map((system) => {
      const look = system.origin === "assumed" ? "assumed" : "";
      const style = {
        width: `${(100 * monthly(system)) / (monthly(ordered.at(-1)) || 1)}%`,
        "--own": `var(--system-${DATA.systems.indexOf(system.name) % costs.colours})`,
      };
      return [
        html("td", {}, html("bdi", {}, system.name), html("span", { class: `amount ${look}`, style })),
        html(
          "td",
          { class: "figure" },
          html("span", { class: look }, dollars(monthly(system))),
          html("small", {}, system.origin),
        ),
      ];
    });
    return table("monthly", ["system"], [`for ${volume()}`], rows);
  }

  function whenCheaper(system, service) {
    const [plan, price] = [hosting(system), service.usd_per_hour];
    const [hours, forGood] = [plan.breakEven(price), plan.cheaperForGood(price)];
    const needed = plan.utilisationNeeded(price);
    const never = needed < 1 ? `never, unless in use over ${grouped(100 * needed, 1)}% of the time` : "never";
    const from = hours === 0 ? "always" : `from ${grouped(hours ?? 0, 1)} hours a month`;
    const again = `At times the next machine makes it dearer again. For good from ${grouped(forGood ?? 0, 1)}.`;
    return html(
      "td",
      { "data-hours": hours ?? "never", "data-for-good": forGood ?? "never" },
      hours === null ? never : from,
      forGood > hours && html("div", { class: "small" }, again),
    );
  }

  function breakEvenTable() {
    const rows = own.flatMap((system) =>
      hosted.map((service) => {
        const saved = monthly(service) - monthly(system);
        return [
          html("td", {}, html("bdi", {}, system.name), html("div", { class: "small" }, `against ${service.name}`)),
          whenCheaper(system, service),
          html(
            "td",
            { class: "figure" },
            saved ? [dollars(Math.abs(saved)), html("small", {}, saved > 0 ? "cheaper" : "dearer")] : "the same",
          ),
        ];
      }),
    );
    return rows.length > 0 && table("break-even", ["hosting it yourself", "when it is cheaper"], [`at ${volume()}`], rows);
  }

  function update() {
    const wrong = form.querySelector(":invalid");
    const problem =
      wrong &&
      html(
        "p",
        { class: "notice" },
        `${wrong.parentElement.firstChild.textContent}: ${wrong.validationMessage}`,
      );
    refill(byId("cost-results"), problem ?? [monthlyTable(), breakEvenTable()]);
    if (wrong) return;
    const changed = [...form.elements].filter((field) => field.value !== String(given[field.name]));
    const flags = changed.map((field) => FLAGS[field.name](field.value));
    byId("cost-command").textContent = ["earmark report", runFolder(), ...flags].join(" ");
    const prices = costs.systems.map((each) => [each.name, { month: monthly(each), hour: hourly(each) }]);
    showElsewhere(new Map(prices), volume(), changed.length > 0);
  }

  function reset() {
    for (const field of form.elements) field.value = given[field.name];
    update();
  }

  form.addEventListener("input", update);
  byId("cost-reset").addEventListener("click", reset);
  reset();
}
