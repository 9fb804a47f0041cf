// The arithmetic of analysis/cost/hosting.py, step for step, so that both give the same figures.

function hostingOf({ price, speed, utilisation, fixed, reserved }) {
  const ROUNDING = 1e-9;
  const { hoursAMonth } = DATA.costs;
  const perAudioHour = price / (speed * utilisation);
  const capacity = hoursAMonth * speed * utilisation;
  const withMachines = (needed) => fixed + Math.max(1, Math.ceil(needed - ROUNDING)) * hoursAMonth * price;
  return {
    monthly: (hours) => (reserved ? withMachines(hours / capacity) : fixed + hours * perAudioHour),
    /** Hours a month: 0 is always, null never. */
    breakEven(hostedPerHour) {
      const saving = hostedPerHour - perAudioHour;
      if (saving <= ROUNDING * hostedPerHour) return null;
      return reserved ? withMachines(fixed / (saving * capacity)) / hostedPerHour : fixed / saving;
    },
  };
}
