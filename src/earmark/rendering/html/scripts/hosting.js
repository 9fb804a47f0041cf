// The arithmetic of analysis/cost/hosting.py, step for step, so that both give the same figures.

function hostingOf({ price, speed, utilisation, fixed, reserved }) {
  const ROUNDING = 1e-9;
  const { hoursAMonth } = DATA.costs;
  const perAudioHour = price / (speed * utilisation);
  const capacity = hoursAMonth * speed * utilisation;
  const withMachines = (needed) => fixed + Math.max(1, Math.ceil(needed - ROUNDING)) * hoursAMonth * price;
  const savingOn = (hostedPerHour) =>
    hostedPerHour - perAudioHour > ROUNDING * hostedPerHour ? hostedPerHour - perAudioHour : null;
  const paidOff = (amount, hostedPerHour) =>
    withMachines(amount / (savingOn(hostedPerHour) * capacity)) / hostedPerHour;
  return {
    perAudioHour,
    monthly: (hours) => (reserved ? withMachines(hours / capacity) : fixed + hours * perAudioHour),
    /** Hours a month: 0 is always, null never. */
    breakEven(hostedPerHour) {
      if (savingOn(hostedPerHour) === null) return null;
      return reserved ? paidOff(fixed, hostedPerHour) : fixed / savingOn(hostedPerHour);
    },
    cheaperForGood(hostedPerHour) {
      const hasSteps = reserved && savingOn(hostedPerHour) !== null;
      return hasSteps ? paidOff(withMachines(1), hostedPerHour) : this.breakEven(hostedPerHour);
    },
    utilisationNeeded: (hostedPerHour) => price / (speed * hostedPerHour),
  };
}
