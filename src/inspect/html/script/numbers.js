// Numbers as short text. Whatever is rounded says so.

/**
 * A number in at most `digits` digits, but with all that stand before its point.
 * @param {number} number
 * @param {number} digits
 */
function rounded(number, digits) {
  const whole = Math.floor(Math.log10(Math.abs(number))) + 1;
  return Number(number.toPrecision(whole < 10 ? Math.max(digits, whole) : digits));
}

/**
 * Numbers in a row, after `≈` if any of them is not exact.
 * @param {number[]} numbers
 */
export function brief(numbers, separator = ", ") {
  const shown = numbers.map((number) => rounded(number, numbers.length === 1 ? 6 : 3));
  const texts = shown.map((number) => (number && Math.abs(number) < 1e-4 ? number.toExponential() : number));
  return (shown.every((number, at) => number === numbers[at]) ? "" : "≈") + texts.join(separator);
}

/**
 * A literal such as `[0.5, 1.0]`, likewise.
 * @param {string} literal
 */
export function briefLiteral(literal) {
  const bare = literal.replace(/[[\]]/g, "");
  const numbers = bare.split(", ").map(Number);
  return numbers.every(Number.isFinite) ? brief(numbers) : bare;
}

/**
 * @param {number} count
 * @param {string} noun
 */
export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/**
 * @param {number} value
 * @param {number} low
 * @param {number} high
 */
export const clamp = (value, low, high) => Math.max(low, Math.min(high, value));

/** @param {number[]} numbers */
export const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
