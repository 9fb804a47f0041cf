// The error explorer: filters and sorts all passages, and sets only the few that are on show.

function startExplorer({ reference, systems, fields, clips, total, unreferenced }) {
  const AT_ONCE = 10;
  const MISTAKES = { numbers: "number", names: "name", terms: "term", negations: "negation" };
  const form = byId("filters");
  const list = byId("passages");
  const noun = byId("explorer").dataset.noun;
  const passageOf = new WeakMap();
  let view = { found: [], shown: 0, systems: [], terms: [] };

  const passages = clips.flatMap((clip) =>
    clip.passages.map(([first, text, edits], number) => {
      const start = number ? clip.times?.[first] : 0;
      const end = clip.times?.[clip.passages[number + 1]?.[0]] ?? Infinity;
      const changes = (clip.changes ?? []).filter((change) => change[3] >= start && change[3] < end);
      const stop = clip.passages[number + 1]?.[0] ?? Infinity;
      const mistakes = (clip.mistakes ?? [])
        .filter((mistake) => mistake[4] >= first && mistake[4] < stop)
        .map(([system, kind, what, label, from, to, id]) => ({ system, kind, what, label, from, to, id }));
      const spellings = (clip.spellings ?? []).filter(([, from]) => from >= first && from < stop);
      return { clip, number, first, text, edits, start, end, mistakes, changes, spellings };
    }),
  );

  const sizeOf = (passage) =>
    (passage.size ??= passage.text.match(passage.clip.byCharacter ? /\S/gu : /\S+/gu)?.length ?? 0);

  function countOf(passage, system, kind) {
    const own = passage.edits[system];
    if (kind in MISTAKES)
      return passage.mistakes.filter((each) => each.system === system && each.kind === kind).length;
    if (kind === "failed") return Number(system in (passage.clip.absent ?? {}));
    if (kind === "" || kind === "any") return own.length;
    return own.reduce((count, edit) => count + (edit[1] === Number(kind)), 0);
  }

  const chosenSystems = () => (form.system.value ? [Number(form.system.value)] : [...systems.keys()]);

  /** The passage `onTop`, if there is one, comes first. */
  function filter(onTop) {
    const { search, sort, system, kind, field, value, gate } = Object.fromEntries(new FormData(form));
    const terms = searchTerms(search);
    const chosen = chosenSystems();
    const found = [];
    for (const passage of passages) {
      if (field && passage.clip.values[field] !== Number(value)) continue;
      if (
        gate &&
        !passage.changes.some((change) => change[1] === gate && (!system || change[0] === systems[system]))
      )
        continue;
      if (!terms.every((term) => isFoundIn(passage, chosen, term))) continue;
      const counts = chosen.map((each) =>
        kind === "speaker" ? misattributedIn(passage, each).size : countOf(passage, each, kind),
      );
      const sum = counts.reduce((a, b) => a + b, 0);
      if (kind && !sum) continue;
      if (sort === "rate") passage.rank = sum / Math.max(sizeOf(passage), 1);
      else
        passage.rank =
          sort === "spread" && counts.length > 1 ? Math.max(...counts) - Math.min(...counts) : sum;
      found.push(passage);
    }
    if (sort !== "order") found.sort((a, b) => b.rank - a.rank);
    if (onTop) found.unshift(...found.splice(found.indexOf(onTop), 1));
    view = { found, shown: 0, systems: chosen, terms, kind };
    byId("matches").textContent =
      `${found.length < passages.length ? `${grouped(found.length)} of ` : ""}${counted(passages.length, passages.length > clips.length ? "passage" : "clip")}`;
    player.stop();
    const hint = search.trim() && " Search finds whole words; end one with * to find all that start so.";
    refill(list, !found.length && html("p", { class: "empty" }, "Nothing matches these filters.", hint));
    showMore();
  }

  function showMore() {
    list.append(...view.found.slice(view.shown, (view.shown += AT_ONCE)).map(article));
    byId("more").hidden = view.shown >= view.found.length;
    byId("printed").textContent = byId("more").hidden ? "" : `The first ${grouped(view.shown)} of `;
  }

  function article(passage) {
    const { clip } = passage;
    const isAudible = player.has(clip.n, passage.start);
    const errors = view.systems.reduce((sum, system) => sum + passage.edits[system].length, 0);
    const counts = view.systems.map((system) => clip.absent?.[system] ?? passage.edits[system].length);
    const isScored = counts.some((count) => count !== "skipped");
    const place =
      clip.passages.length > 1 &&
      (clip.times
        ? `${clip.precision === "none" ? "about " : ""}${clock(passage.start)}`
        : `part ${passage.number + 1}`);
    const tags = fields.map(
      ([name, values], at) =>
        values.length > 1 &&
        clip.values[at] >= 0 &&
        html("span", { class: "tag" }, `${name} `, html("bdi", {}, values[clip.values[at]])),
    );
    const names = [reference ?? "reference", ...view.systems.map((system) => systems[system])];
    const element = html(
      "article",
      { class: isAudible ? "passage audible" : "passage", tabindex: 0 },
      html(
        "div",
        { class: "heading" },
        isAudible && html("button", { class: "play", "aria-label": `Play ${clip.id}`, tabindex: -1 }),
        html("bdi", { class: "id" }, clip.id),
        place && html("span", { class: "tag" }, place),
        tags.filter(Boolean).slice(0, 4),
        isAudible && clip.precision === "none" && html("span", { class: "tag" }, "word times estimated"),
        counts.length > 0 &&
          html(
            "span",
            { class: "count" },
            isScored ? counted(errors, clip.byCharacter ? `character ${noun}` : noun) : "not scored",
            (counts.length > 1 || counts[0] !== errors) && html("small", { title: "By system" }, ` ${counts.join(" · ")}`),
          ),
      ),
      timelineOf(passage, view.systems, names, (time) => seek(element, time)),
      withTurns(alignmentOf(passage, view.systems, names, view.terms), passage, view.systems),
      passage.mistakes
        .filter((each) => view.systems.includes(each.system) && each.kind === view.kind)
        .map((each) => mistakeLine(clip, each)),
      (clip.reasons ?? []).map((reason) =>
        html("p", { class: "small event" }, `No transcript from ${reason}`),
      ),
      passage.changes.map(([system, gate, action, start, end, text]) =>
        html(
          "p",
          { class: "small event", "data-start": start, "data-end": end },
          html("b", {}, gate),
          ` ${action} ${clock(start)}–${clock(end)} of ${system}`,
          text && [": ", html("q", { dir: "auto" }, text)],
        ),
      ),
    );
    passageOf.set(element, passage);
    return element;
  }

  /** A word on each side is played too, so that a listener hears the mistake in its phrase. */
  const timesOf = (clip, { from, to }) => [clip.times?.[from - 1] ?? 0, clip.times?.[to + 1] ?? Infinity];

  function mistakeLine(clip, mistake) {
    const [start, end] = timesOf(clip, mistake);
    return html(
      "p",
      { class: "small event", "data-start": start, "data-end": end },
      html("b", { dir: "auto" }, mistake.label),
      ` ${mistake.what} ${MISTAKES[mistake.kind]} in ${systems[mistake.system]}`,
    );
  }

  /** Finds the mistake that an address names, with its passage. */
  function mistakeAt(hash) {
    const isMeant = (mistake) => `#${mistake.id}` === hash;
    const passage = passages.find((each) => each.mistakes.some(isMeant));
    return passage && { passage, mistake: passage.mistakes.find(isMeant) };
  }

  function showMistake({ passage, mistake }) {
    form.reset();
    offerValues();
    form.elements.kind.value = mistake.kind;
    filter(passage);
    list.firstElementChild.focus();
  }

  /** A mistake that the report lists plays where it stands. Without its audio, it leads to its passage. */
  function offerMistake(link) {
    const found = mistakeAt(link.hash);
    if (!found) return link.replaceWith(link.textContent);
    const { clip } = found.passage;
    const [start, end] = timesOf(clip, found.mistake);
    const early = clip.leadIn;
    link.classList.add("mistake");
    link.classList.toggle("audible", player.has(clip.n, start));
    link.addEventListener("click", (event) => {
      event.preventDefault();
      if (!link.matches(".audible")) showMistake(found);
      else if (link.matches(".playing")) player.stop();
      else
        player.play(clip.n, Math.max(0, start - early), end + early, (time) =>
          link.classList.toggle("playing", time !== null),
        );
    });
  }

  function timeOf(passage, column) {
    const times = passage.clip.times ?? [];
    const place = passage.first + Number(column.dataset.place);
    // An inserted word was heard between two of the reference's, so it plays from the one before.
    return column.firstChild.textContent ? times[place] : (times[place - 1] ?? 0);
  }

  function play(element, start, end = passageOf.get(element).end) {
    const passage = passageOf.get(element);
    const words = [...element.querySelectorAll(".column")].filter((column) => column.firstChild.textContent);
    const early = passage.clip.leadIn;
    player.play(passage.clip.n, Math.max(0, start - early), end + early, (time) => {
      // Times that need over a second's lead are too rough to follow word by word.
      const heard = time !== null && early < 1 && words.findLast((word) => timeOf(passage, word) <= time);
      element.classList.toggle("playing", time !== null);
      movePlayhead(element, time);
      for (const word of words) word.classList.toggle("heard", word === heard);
    });
  }

  function seek(element, time) {
    const passage = passageOf.get(element);
    const words = [...element.querySelectorAll(".column")].filter((column) => column.firstChild.textContent);
    const distance = (word) => Math.abs(timeOf(passage, word) - time);
    select(words.sort((a, b) => distance(a) - distance(b))[0]);
    if (element.matches(".audible")) play(element, time);
  }

  function toggle(element, column) {
    const passage = passageOf.get(element);
    if (element.matches(".playing")) player.stop();
    else if (element.matches(".audible")) play(element, column ? timeOf(passage, column) : passage.start);
  }

  function select(column) {
    if (!column) return;
    list.querySelector(".selected")?.classList.remove("selected");
    column.classList.add("selected");
    column.scrollIntoView({ block: "nearest" });
  }

  list.addEventListener("click", ({ target }) => {
    const [element, column, event] = [".passage", ".column", "[data-start]"].map((selector) =>
      target.closest(selector),
    );
    if (column) select(column);
    if (!element?.matches(".audible")) return;
    if (column) play(element, timeOf(passageOf.get(element), column));
    else if (event) play(element, Number(event.dataset.start), Number(event.dataset.end));
    else if (target.matches(".play")) toggle(element);
  });

  function step(element, by) {
    if (element && by > 0 && !element.nextElementSibling) showMore();
    const next = element
      ? element[by > 0 ? "nextElementSibling" : "previousElementSibling"]
      : list.querySelector(".passage");
    next?.focus();
    return next;
  }

  document.addEventListener("keydown", (event) => {
    if (!isShortcut(event) || event.target.closest("#listen")) return;
    const element = event.target.closest(".passage");
    const columns = [...(element?.querySelectorAll(".column") ?? [])];
    const at = columns.findIndex((column) => column.matches(".selected"));
    const forward = element?.querySelector("[dir=rtl].columns") ? -1 : 1;
    const anywhere = {
      "/": () => form.search.focus(),
      j: () => step(element, 1),
      k: () => step(element, -1),
      escape: player.stop,
    };
    const inPassage = element && {
      arrowright: () => select(columns[Math.max(0, at + forward)]),
      arrowleft: () => select(columns[Math.max(0, at - forward)]),
      n: () =>
        select(
          columns.slice(at + 1).find((column) => column.matches(".wrong")) ??
            step(element, 1)?.querySelector(".wrong"),
        ),
      " ": () => toggle(element, columns[at]),
      enter: () => toggle(element, columns[at]),
    };
    const action = { ...anywhere, ...inPassage }[event.key.toLowerCase()];
    if (!action) return;
    event.preventDefault();
    action();
  });

  function offer(name, options, least) {
    const select = form.elements[name];
    select.append(...options.map(([value, text]) => html("option", { value }, text)));
    select.parentElement.hidden = options.length < least;
  }

  function offerValues() {
    const values = [...(fields[form.elements.field.value]?.[1] ?? []).entries()];
    form.elements.value.replaceChildren();
    offer(
      "value",
      values.sort((a, b) => a[1].localeCompare(b[1], "en", { numeric: true })),
      1,
    );
  }

  const gates = new Set(clips.flatMap((clip) => clip.changes ?? []).map((change) => change[1]));
  const kinds = new Set(passages.flatMap((passage) => passage.mistakes.map((mistake) => mistake.kind)));
  form.elements.kind.append(
    ...Object.keys(MISTAKES)
      .filter((kind) => kinds.has(kind))
      .map((kind) => html("option", { value: kind }, `In ${kind}`)),
  );
  offer("system", [...systems.entries()], 2);
  offer(
    "field",
    fields.map(([name], at) => [at, name]),
    1,
  );
  offer(
    "gate",
    [...gates].map((gate) => [gate, gate]),
    1,
  );
  offerValues();
  refill(
    byId("line-names"),
    systems.map((name) => html("li", {}, name)),
  );
  // Long names often differ only in the middle, so they are numbered instead of cut.
  const areNamesLong = [reference ?? "", ...systems].some((name) => name.length > 22 || /\n/.test(name));
  byId("explorer").classList.toggle("numbered", areNamesLong);
  byId("held").textContent = [
    unreferenced &&
      `${counted(unreferenced, "clip")} with nothing to compare against ${unreferenced === 1 ? "is" : "are"} left out.`,
    clips.length < total - unreferenced &&
      `The page holds the ${grouped(clips.length)} clips with the most ${noun}s, of ${grouped(total - unreferenced)}; clips.jsonl has them all.`,
  ]
    .filter(Boolean)
    .join(" ");
  form.addEventListener("input", ({ target }) => {
    if (target.name === "field") offerValues();
    filter();
  });
  form.search.addEventListener(
    "keydown",
    (event) => event.key === "Enter" && (event.preventDefault(), step(null, 1)),
  );
  byId("more").addEventListener("click", showMore);
  // Between reaching for the search box and the first key there is time to index the text.
  form.search.addEventListener("focus", () =>
    setTimeout((chosen) => passages.forEach((passage) => searchedText(passage, chosen)), 0, chosenSystems()),
  );
  document.querySelectorAll('a[href*="#mistake-"]').forEach(offerMistake);
  const linked = mistakeAt(location.hash);
  if (linked) showMistake(linked);
  else filter();
}
