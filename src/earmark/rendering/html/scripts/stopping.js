// Tells the listener when there is enough, by the rule of analysis/by_ear/betting.py. The report has the last word:
// here a typed reading is only lower-cased and stripped of punctuation, not fully normalised.

const windowsOf = ({ margins, readings }) =>
  readings.map((reading) => (margins[0] + reading + margins[1]).trim());

function editDistance(first, second) {
  let row = Array.from({ length: second.length + 1 }, (_, at) => at);
  for (const [index, unit] of first.entries()) {
    const next = [index + 1];
    for (const [at, other] of second.entries())
      next.push(Math.min(row[at] + (unit !== other), row[at + 1] + 1, next[at] + 1));
    row = next;
  }
  return row.at(-1);
}

/** Each system's errors in a span, given what was heard. Answers that the run has come with theirs. */
function errorsIn(span, heard) {
  if (span.heard?.join() !== heard.join()) {
    const units = (text) =>
      text
        .toLowerCase()
        .replace(/[^\p{L}\p{M}\p{N}'\s]/gu, "")
        .match(span.byCharacter ? /\S/gu : /\S+/gu) ?? [];
    const windows = windowsOf(span);
    const rows = heard.map(
      (truth) =>
        span.errors[windows.indexOf(truth)] ??
        windows.map((window) => editDistance(units(truth), units(window))),
    );
    Object.assign(span, {
      heard,
      found: span.readingOf.map((reading) => Math.min(...rows.map((row) => row[reading]))),
    });
  }
  return span.found;
}

/** How near `worse` is to being shown to have more errors than `better`, from 0 to 1. */
function evidenceAgainst(worse, better, pairNumber, { rule, disputes }, answers) {
  const { weight: wholeWeight, chance } = rule.pairs[pairNumber];
  const stakes = rule.bets.map(() => 1);
  let [left, total, best] = [wholeWeight, 0, 1];
  for (const span of disputes.filter((each) => each.stakes[pairNumber] > 0)) {
    const heard = answers[span.key];
    if (!heard) break;
    const weight = Math.max(...span.stakes);
    const errors = heard.length && errorsIn(span, heard);
    const value = errors ? errors[worse] - errors[better] : -weight;
    const odds =
      (1 + Math.max(-1, Math.min(1, value / weight))) / Math.max(1 + (chance - total) / left, 1e-9);
    for (const [at, bet] of rule.bets.entries()) stakes[at] *= 1 + bet * (odds - 1);
    [left, total] = [left - weight, total + value];
    best = total - left > chance ? rule.goal : Math.max(best, stakes.reduce((a, b) => a + b) / stakes.length);
  }
  return total + left <= chance ? 0 : Math.min(1, Math.log(best) / Math.log(rule.goal));
}

/** The pairs of systems that are still in the running, and how near the best system is to beating all. */
function standing(listening, answers) {
  const { systems, pairs } = listening.rule;
  const against = Array.from({ length: systems }, () => 0);
  for (const [
    number,
    {
      systems: [a, b],
    },
  ] of pairs.entries()) {
    against[a] = Math.max(against[a], evidenceAgainst(a, b, number, listening, answers));
    against[b] = Math.max(against[b], evidenceAgainst(b, a, number, listening, answers));
  }
  const open = [...pairs.keys()].filter((number) =>
    pairs[number].systems.every((system) => against[system] < 1),
  );
  return { open, progress: against.sort((a, b) => a - b)[1] };
}
