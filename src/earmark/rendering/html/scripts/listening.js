// The listening view: plays one span at a time and asks what was said. No reading has a name.

function startListening(listening) {
  const ABOUT = {
    disputes: `Where systems agree, their errors cancel, so only the ${counted(listening.total, "span")} that they dispute need a listener, and a random sample is usually enough. Pick what you hear; the readings are shuffled and unnamed. Skip only what you cannot make out: each skip delays a winner.`,
    checks: `In ${counted(listening.checks.length, "place")} every system agrees against the reference, which may itself be wrong there. Pick what you hear; the readings are shuffled and unnamed. Your fixes become a corrected reference.`,
  };
  const WIDER_SECONDS = 4;
  const answers = openAnswers(listening);
  const card = byId("question");
  const history = [];
  let kind = listening.disputes.length ? "disputes" : "checks";
  let span = null;
  let goesOn = false;
  let isRevisiting = false;
  let wider = 0;

  const answered = (test) =>
    listening[kind].filter((each) => answers.of(kind)[each.key] && test(answers.of(kind)[each.key]));
  const skipped = () => answered((heard) => !heard.length);
  const isAudible = () => Boolean(span?.times) && player.has(span.n, span.times[0]);

  /** Spans that only beaten systems dispute are passed over, until the listener asks for them all. */
  function show(wanted) {
    const { open, progress } = kind === "disputes" ? standing(listening, answers.of(kind)) : {};
    const isDecided = open?.length === 0;
    const unanswered = listening[kind].filter((each) => !answers.of(kind)[each.key]);
    const telling =
      open && !goesOn ? unanswered.filter((each) => open.some((pair) => each.stakes[pair] > 0)) : unanswered;
    const [settled, total] = [
      answered((heard) => heard.length).length,
      kind === "disputes" ? listening.total : listening.checks.length,
    ];
    [span, wider] = [wanted ?? telling[0] ?? null, 0];
    player.stop();
    byId("listen-about").textContent = ABOUT[kind];
    byId("listen-count").textContent =
      `${grouped(settled)} of ${grouped(total)} settled${skipped().length ? `, ${grouped(skipped().length)} skipped` : ""}`;
    byId("listen-hint").textContent = !open
      ? ""
      : isDecided
        ? "Enough for a winner"
        : "Progress towards a winner";
    byId("listen-progress").value = progress ?? settled / total;
    byId("save").disabled = !["disputes", "checks"].some((each) => Object.keys(answers.of(each)).length);
    for (const tab of document.querySelectorAll("[data-kind]"))
      tab.setAttribute("aria-pressed", tab.dataset.kind === kind);
    byId("asked").dataset.span = span?.key ?? "";
    refill(byId("asked"), span ? question() : ending(isDecided, unanswered.length));
    listPlaces();
  }

  function ask(wanted) {
    show(wanted);
    card.focus({ preventScroll: true });
    play();
  }

  function answer(heard) {
    answers.give(kind, span, heard);
    history.push(span);
    const place = (each) => listening[kind].indexOf(each);
    const next = isRevisiting ? skipped().find((each) => place(each) > place(span)) : undefined;
    isRevisiting = Boolean(next);
    ask(next);
  }

  function play(more = 0) {
    if (!isAudible()) return;
    wider += more;
    const earlier = Math.max(0, span.times[0] - wider);
    const start = player.has(span.n, earlier) ? earlier : span.times[0];
    player.play(span.n, start, span.times[1] + wider, (time) =>
      card.classList.toggle("playing", time !== null),
    );
  }

  const button = (key, label, onclick, look) =>
    html("button", { class: look, "data-key": key.toLowerCase(), onclick }, label, html("kbd", {}, key));
  const back = () => history.length > 0 && button("B", "Back", () => ask(history.pop()));

  function reading(own, at) {
    const marked = own.readings[at].trim()
      ? html("mark", {}, own.readings[at].trimEnd())
      : html("mark", { class: "nothing" }, "nothing");
    return [
      own.margins[0],
      marked,
      own.byCharacter && !own.readings[at].endsWith(" ") ? "" : " ",
      own.margins[1],
    ];
  }

  function question() {
    const windows = windowsOf(span);
    const script = { lang: span.language, dir: directionOf(span.context.join("") + windows[0]) };
    const earlier = answers.of(kind)[span.key] ?? [];
    const typed = html("input", {
      name: "heard",
      "aria-label": "What was said",
      autocomplete: "off",
      ...script,
      value: span.margins[0] + (span.readings[0] || " ") + span.margins[1],
    });
    const typing = html(
      "form",
      {
        class: "typing",
        hidden: "",
        onsubmit: (event) => (event.preventDefault(), answer([typed.value.trim()])),
        onkeydown: (event) => event.key === "Escape" && card.focus(),
      },
      html("p", { class: "small" }, "Change this into what was said, the words on either side included."),
      typed,
      html("button", { class: "primary" }, "Use this"),
    );
    function type() {
      typing.hidden = false;
      typed.focus();
      typed.setSelectionRange(
        span.margins[0].length,
        span.margins[0].length + span.readings[0].trimEnd().length,
      );
    }
    const choice = (window, at) =>
      html(
        "button",
        {
          class: "reading",
          "data-key": at + 1,
          "aria-pressed": String(earlier.includes(window)),
          onclick: () => answer([window]),
        },
        html("kbd", {}, at + 1),
        html(
          "span",
          script,
          html("span", { class: "context" }, span.context[0]),
          reading(span, at),
          html("span", { class: "context" }, span.context[1]),
        ),
      );
    return [
      html(
        "div",
        { class: "heading" },
        isAudible() &&
          html("button", {
            class: "play",
            "aria-label": "Play",
            title: "Play (Space)",
            "data-key": " ",
            onclick: () => (card.matches(".playing") ? player.stop() : play()),
          }),
        html("b", {}, "What was said?"),
        html("bdi", { class: "tag" }, span.id),
        span.times &&
          html(
            "span",
            { class: "tag" },
            `${span.precision === "none" ? "within " : ""}${clock(span.times[0])}–${clock(Math.ceil(span.times[1]))}`,
          ),
        !isAudible() && html("span", { class: "tag" }, "not in this page: use your own player"),
      ),
      windows.map(choice),
      html(
        "div",
        { class: "actions" },
        button("T", "Type another", type),
        kind === "disputes" && button("A", "They sound alike", () => answer(windows)),
        button("S", "Skip", () => answer([])),
        isAudible() && button("W", "Hear more", () => play(WIDER_SECONDS)),
        back(),
      ),
      typing,
    ];
  }

  function ending(isDecided, left) {
    const title = isDecided
      ? "That is enough to name a winner."
      : left
        ? "No other span can change the result."
        : "You have been through every span here.";
    return html(
      "div",
      { class: "ending" },
      html("b", {}, title),
      html(
        "p",
        {},
        "Save your answers and run the command below.",
        kind === "disputes" && left > 0 && " Listening on narrows the differences.",
      ),
      html(
        "div",
        { class: "actions" },
        left > 0 && button("L", "Listen on", () => ((goesOn = true), ask())),
        skipped().length > 0 &&
          button("R", "Return to skipped spans", () => ((isRevisiting = true), ask(skipped()[0]))),
        back(),
      ),
    );
  }

  function listPlaces() {
    const places = byId("places");
    places.hidden = kind !== "checks";
    places.firstChild.textContent = `List the ${counted(listening.checks.length, "place")}`;
    const item = (each) =>
      html(
        "li",
        {},
        html("a", { href: "#question", onclick: () => ask(each) }, html("bdi", {}, each.id)),
        html(
          "span",
          { lang: each.language, dir: "auto" },
          each.margins[0],
          html("mark", {}, each.readings.map((text) => text.trim() || "–").join(" / ")),
          " ",
          each.margins[1],
        ),
        answers.of("checks")[each.key]?.length > 0 && html("span", { class: "tag" }, "settled"),
      );
    refill(places.lastChild, places.open && listening.checks.map(item));
  }

  card.addEventListener("keydown", (event) => {
    const isOwnSpace = event.key === " " && event.target !== card;
    const target =
      isShortcut(event) &&
      !event.repeat &&
      !isOwnSpace &&
      [...card.querySelectorAll("[data-key]")].find((each) => each.dataset.key === event.key.toLowerCase());
    if (!target) return;
    event.preventDefault();
    target.click();
  });
  for (const tab of document.querySelectorAll("[data-kind]")) {
    tab.addEventListener("click", () => {
      [kind, history.length] = [tab.dataset.kind, 0];
      show();
    });
  }
  for (const link of document.querySelectorAll("[href='#listen']"))
    link.addEventListener("click", () => setTimeout(() => card.focus({ preventScroll: true })));
  byId("places").addEventListener("toggle", listPlaces);
  byId("save").addEventListener("click", answers.save);
  show();
}
