// An output's values, and which of their digits are right.

const SIGNIFICANT_BITS = { half: 11, float: 24, "long double": 64, quad: 113 };

/** Of one side, or null without a finite error. The records of BMOA 0.1.0 give only the error. */
function correctDigits(output, side) {
  const [digits, error] = [output[`${side}_digits`], output[`${side}_error`]];
  if (digits !== undefined || !Number.isFinite(error)) return digits ?? null;
  const most = (SIGNIFICANT_BITS[output.type] ?? 53) * Math.log10(2);
  if (error === 0) return most;
  return Math.max(0, Math.min(most, Math.log10(Math.abs(Number(output.reference)) / error)));
}

const inDigits = (digits) => digits?.toFixed(1).replace("-0.0", "0.0") ?? "–";

/** The first digit of a number that `error` can change; undefined for what is no number. */
function firstDoubtful(text, error) {
  const parts = /^([-+]?)(\d+)(\.\d*)?(?:e([-+]?\d+))?$/i.exec(text);
  if (!parts || !(error >= 0)) return undefined;
  const [, sign, whole, fraction = "", exponent = 0] = parts;
  const sure = Math.max(0, whole.length + Number(exponent) - Math.floor(Math.log10(2 * error)) - 1);
  const at = sign.length + sure + (sure >= whole.length ? 1 : 0);
  return at < sign.length + whole.length + fraction.length ? at : text.length;
}

/** The digits of two numbers line up if they have as many before the point, and one exponent. */
const layoutOf = (text) => `${text.search(/[.e]|$/)} ${text.split("e")[1]}`;

function firstDifferent(text, other) {
  let same = 0;
  while (same < text.length && text[same] === other[same]) same++;
  return /[\ud800-\udbff]/.test(text[same - 1] ?? "") ? same - 1 : same;
}

/**
 * Marks where `text` parts from `other`. For numbers their `distance` decides, as 0.49999 has
 * four right digits of 0.5.
 */
function digitsAgainst(text, other, distance) {
  const different = firstDifferent(text, other);
  const doubtful = firstDoubtful(text, distance ?? NaN) ?? different;
  const from = layoutOf(text) === layoutOf(other) ? Math.max(doubtful, different) : doubtful;
  return h(
    text.length <= 24 ? "code.digits.short" : "code.digits",
    text.slice(0, from),
    from < text.length && h("mark", { title: "From here on the digits differ" }, text.slice(from)),
  );
}

const valueOf = (output, side) => output[`${side}_decimal`] ?? output[side] ?? "(none)";

/** One side's value, marked where it parts from the other's. */
const valueAgainst = (output, side, other) =>
  digitsAgainst(valueOf(output, side), valueOf(output, other), output.absolute || null);

/** A reference, cut to 21 digits and written the way `like` is, so that their digits line up. */
function referenceLike(reference, like) {
  const parts = /^(-?)(\d+)\.?(\d*)(?:e([-+]?\d+))?$/.exec(reference);
  const all = parts ? parts[2] + parts[3] : "";
  const first = all.search(/[1-9]/);
  if (first < 0) return parts ? `${parts[1]}0` : reference;
  const exponent = parts[2].length - 1 - first + Number(parts[4] ?? 0);
  const significant = all.slice(first).replace(/0+$/, "");
  const digits = significant.slice(0, 21) + (significant.length > 21 ? "…" : "");
  const pointed = (whole, rest) => parts[1] + whole + (rest && `.${rest}`);
  if (like.includes("e") || exponent > 20 || exponent < -7) {
    const power = (exponent < 0 ? "-" : "+") + String(Math.abs(exponent)).padStart(2, "0");
    return `${pointed(digits[0], digits.slice(1))}e${power}`;
  }
  if (exponent < 0) return pointed("0", "0".repeat(-exponent - 1) + digits);
  return pointed(
    digits.slice(0, exponent + 1).padEnd(exponent + 1, "0"),
    digits.slice(exponent + 1),
  );
}

/** One output's two values, over the reference if it has one. */
function valuesTable(output, baseName, changedName) {
  const reference = output.reference && referenceLike(output.reference, valueOf(output, "strict"));
  const bits = output.reference_bits ? `, ${output.reference_bits} bits` : "";
  const row = (name, value, remark) =>
    h("tr", h("th", name), h("td", value), h("td.faint", remark));
  const sideRow = (name, side, other) => {
    const digits = correctDigits(output, side);
    if (digits === null) return row(name, valueAgainst(output, side, other));
    const error = output[`${side}_error`];
    const value = digitsAgainst(valueOf(output, side), reference, error);
    return row(name, value, error === 0 ? "exact" : `${inDigits(digits)} correct digits`);
  };
  return scrolling(
    h(
      "table.values",
      sideRow(baseName, "strict", "candidate"),
      sideRow(changedName, "candidate", "strict"),
      reference && row("reference", h("code.digits", reference), output.reference_kind + bits),
    ),
  );
}
