// The listening views: one question at a time, with its audio, and the way to save the answers.

function startListening(listening) {
  const VIEWS = {
    disputes: {
      about: `Find the most accurate system. Where systems agree, their errors cancel, so only the ${counted(listening.totals.disputes, "span")} that they dispute need a listener, and a random sample is usually enough. The readings are shuffled and unnamed. Skip only what you cannot make out: each skip delays a winner.`,
      title: "What was said?",
      noun: "span",
      question: spanQuestion,
    },
    written: {
      about:
        "Find how accurate each system is. You hear stretches picked at random, each with a draft voted from the systems, and correct it to what was said. Capitals and punctuation do not change the score by default. Ten minutes of audio is a good start; the report says how much more would name a winner.",
      title: "Correct this to what was said",
      noun: "stretch",
      question: stretchQuestion,
    },
    checks: {
      about: `In ${counted(listening.checks.length, "place")} every system agrees against the reference, which may itself be wrong there. The readings are shuffled and unnamed. Your fixes become a corrected reference.`,
      title: "What was said?",
      noun: "place",
      question: spanQuestion,
    },
  };
  const WIDER_SECONDS = 4;
  const LEAD_SECONDS = 3;
  const answers = openAnswers(listening, showProgress);
  const card = byId("question");
  const sharing = byId("sharing").elements;
  let kind, history, question;
  let goesOn = false;
  let isRevisiting = false;
  let wider = 0;
  let isHeardOut = false;

  const given = (each) => answers.of(kind)[each.key];
  const settled = () => listening[kind].filter((each) => given(each)?.heard.length);
  const skipped = () => listening[kind].filter((each) => given(each)?.heard.length === 0);
  const isAudible = () => Boolean(question?.times) && player.has(question.n, question.times[0]);
  const verdict = () => (kind === "disputes" ? standing(listening, answers.of(kind)) : { winner: null });
  const listeners = () => Number(sharing.listeners.value);

  /** Questions are dealt out in turn, so that the listeners' answers together are one random sample. */
  const unanswered = () =>
    listening[kind].filter(
      (each, at) =>
        at % listeners() === sharing.listener.selectedIndex && (!given(each) || given(each).rivals),
    );

  const fileName = () =>
    listeners() > 1 ? `corrections-${sharing.listener.value}.json` : "corrections.json";

  function hint({ winner, progress }) {
    if (kind === "written")
      return `${clock(settled().reduce((sum, { times }) => sum + times[1] - times[0], 0))} of audio`;
    if (kind === "checks") return "";
    if (winner !== null) return "Enough for a winner";
    if (listeners() > 1) return "The report joins the listeners' answers";
    return progress < 1
      ? "Progress towards a winner"
      : "Worth saving now: only the report can count some typed answers";
  }

  function showProgress(state = verdict()) {
    const total = listening.totals[kind];
    const skips = skipped().length ? `, ${grouped(skipped().length)} skipped` : "";
    byId("listen-count").textContent =
      `${grouped(settled().length)} of ${grouped(total)} ${kind === "written" ? "written" : "settled"}${skips}`;
    byId("listen-hint").textContent = hint(state);
    byId("listen-progress").value = state.progress ?? settled().length / total;
    byId("save").disabled = !answers.any();
    const files =
      listeners() > 1
        ? [...sharing.listener.options].map((each) => `corrections-${each.value}.json`)
        : [fileName()];
    byId("listen-command").textContent = ["earmark report " + runFolder(), ...files].join(" --corrections ");
    listQuestions();
  }

  /** Spans that only beaten systems dispute are passed over, until the listener asks for them all. */
  function show(wanted) {
    const state = verdict();
    const tells = (each) => !state.open || goesOn || state.open.some((pair) => each.stakes[pair] > 0);
    [question, wider] = [wanted ?? unanswered().find((each) => given(each) || tells(each)) ?? null, 0];
    player.stop();
    isHeardOut = false;
    byId("listen-about").textContent = VIEWS[kind].about;
    byId("asked").dataset.span = question?.key ?? "";
    refill(byId("asked"), question ? asked() : ending(state.winner !== null));
    showProgress(state);
  }

  const focus = () => (card.querySelector("textarea") ?? card).focus({ preventScroll: true });

  function ask(wanted) {
    show(wanted);
    focus();
    play();
  }

  function answer(what) {
    toast("");
    answers.give(kind, question, what);
    history = [...history.filter((each) => each !== question), question];
    const place = (each) => listening[kind].indexOf(each);
    const next = isRevisiting ? skipped().find((each) => place(each) > place(question)) : undefined;
    isRevisiting = Boolean(next);
    ask(next);
  }

  function withdraw() {
    answers.give(kind, question, { heard: [], withdrawn: true });
    history = history.filter((each) => each !== question);
    ask(question);
  }

  /** Plays the question, `more` seconds wider than before, from a little before a share of its length. */
  function play(more = 0, share = 0) {
    if (!isAudible()) return;
    wider += more;
    const [first, last] = question.times;
    const earlier = Math.max(0, first - wider, share && first + share * (last - first) - LEAD_SECONDS);
    player.play(question.n, player.has(question.n, earlier) ? earlier : first, last + wider, (time) => {
      card.classList.toggle("playing", time !== null);
      isHeardOut ||= time !== null && time > last - LEAD_SECONDS / 2;
    });
  }

  const toggle = (share) => (card.matches(".playing") ? player.stop() : play(0, share));

  function back() {
    const before = history.includes(question) ? history[history.indexOf(question) - 1] : history.at(-1);
    return before !== undefined && keyButton("B", "Back", () => ask(before));
  }

  function asked() {
    const { times, precision } = question;
    const earlier = given(question);
    const actions = [
      keyButton("S", "Skip", () => answer({ heard: [] })),
      isAudible() &&
        kind !== "written" &&
        keyButton("W", "Hear more", () => play(WIDER_SECONDS * (precision === "none" ? 4 : 1))),
      back(),
      earlier && keyButton("X", "Withdraw this answer", withdraw),
    ];
    const sound = { toggle, isHeardOut: () => isHeardOut };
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
            onclick: () => (toggle(), focus()),
          }),
        html("b", {}, VIEWS[kind].title),
        html("bdi", { class: "tag" }, question.id),
        times &&
          html(
            "span",
            { class: "tag" },
            `${precision === "none" ? "within " : ""}${clock(times[0])}–${clock(Math.ceil(times[1]))}`,
          ),
        !isAudible() && html("span", { class: "tag" }, "not in this page: use your own player"),
      ),
      precision === "none" &&
        isAudible() &&
        html(
          "p",
          { class: "small" },
          "No system gave times, so this place is a guess. If you do not hear these words, press W.",
        ),
      earlier?.rivals &&
        html(
          "div",
          { class: "rivals" },
          "Listeners disagree here. Your answer replaces theirs:",
          html(
            "ul",
            {},
            earlier.rivals.map((each) => html("li", { dir: "auto" }, each.heard.join(" / "))),
          ),
        ),
      VIEWS[kind].question(question, earlier, answer, actions, sound),
    ];
  }

  function ending(isDecided) {
    const left = unanswered().length;
    const isAllCounted = () => settled().every((each) => errorsIn(each, given(each).heard, listening.rule));
    const isTie =
      kind === "disputes" && !isDecided && settled().length === listening.totals.disputes && isAllCounted();
    const title = isDecided
      ? "That is enough to name a winner."
      : left
        ? "No other span can change the result."
        : `You have been through every ${VIEWS[kind].noun} ${listeners() > 1 ? "of your share" : "here"}.`;
    return html(
      "div",
      { class: "ending" },
      html("b", {}, title),
      html(
        "p",
        {},
        isTie && "No system is sure to lead by more than an equally good one might by chance. ",
        "Save your answers and run the command below.",
        isDecided && left > 0 && " Listening on narrows the differences.",
      ),
      html(
        "div",
        { class: "actions" },
        left > 0 && keyButton("L", "Listen on", () => ((goesOn = true), ask())),
        skipped().length > 0 &&
          keyButton("R", "Return to those skipped", () => ((isRevisiting = true), ask(skipped()[0]))),
        back(),
      ),
    );
  }

  /** Lists every place to check, or else the questions that have an answer. */
  function listQuestions() {
    const list = byId("places");
    const listed = listening[kind].filter((each) => kind === "checks" || given(each));
    const readings = (each) => html("mark", {}, each.readings.map((text) => text.trim() || "–").join(" / "));
    const item = (each) => {
      const { heard, rivals } = given(each) ?? {};
      return html(
        "li",
        {},
        html("a", { href: "#question", onclick: () => ask(each) }, html("bdi", {}, each.id)),
        html(
          "span",
          { lang: each.language, dir: "auto" },
          heard?.length
            ? heard.join(" / ")
            : each.readings && [each.margins[0], readings(each), " ", each.margins[1]],
        ),
        heard &&
          html(
            "span",
            { class: "tag" },
            rivals ? "listeners disagree" : heard.length ? "settled" : "skipped",
          ),
      );
    };
    list.hidden = !listed.length;
    list.firstChild.textContent = `${kind === "checks" ? "List the places" : "Go back to an answer"} (${grouped(listed.length)})`;
    refill(list.lastChild, list.open && listed.map(item));
  }

  function open(wanted) {
    kind = wanted;
    history = listening[kind].filter(given);
    for (const tab of document.querySelectorAll(".tabs [data-kind]"))
      tab.setAttribute("aria-pressed", tab.dataset.kind === kind);
    show();
  }

  function share({ of, own }) {
    sharing.listeners.value = of;
    refill(
      sharing.listener,
      Array.from({ length: of }, (_, at) => html("option", {}, at + 1)),
    );
    sharing.listener.value = Math.min(own, of);
    sharing.listener.parentElement.hidden = of === 1;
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
  // The second click of a double click would answer the next question unheard.
  card.addEventListener(
    "click",
    (event) =>
      event.detail > 1 && event.target.closest("button") && (event.preventDefault(), event.stopPropagation()),
    { capture: true },
  );
  for (const opener of document.querySelectorAll("[data-kind]"))
    opener.addEventListener("click", () => (open(opener.dataset.kind), focus()));
  for (const link of document.querySelectorAll("[href='#listen']"))
    link.addEventListener("click", () => setTimeout(focus));
  byId("sharing").addEventListener("change", () => {
    const wanted = { of: listeners(), own: Number(sharing.listener.value) };
    answers.keepShare(wanted);
    share(wanted);
    show();
  });
  byId("places").addEventListener("toggle", listQuestions);
  byId("save").addEventListener("click", () => answers.save(fileName()));
  share(answers.share() ?? { of: 1, own: 1 });
  open(Object.keys(VIEWS).find((each) => listening[each].length));
}
