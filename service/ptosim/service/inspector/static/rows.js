// Typed or pasted text as rows of numbers. Whatever could be read in two ways is refused.

/** What NumPy and PyTorch print around an array. */
const WRAPPED = /^\s*[\w.]+\(\s*(\[.*\])\s*(?:,\s*\w+=[^[\]]*)?\)\s*$/s;
const ROW = /\[([^[\]]*)\]/g;

/** Numbers stay text, which the service reads exactly. An undefined element is null. */
export function rowsOf(text) {
  const plain = text.replace(WRAPPED, "$1").replaceAll("−", "-").replaceAll("∞", "inf");
  const lines = /[[\]]/.test(plain) ? bracketed(plain) : plain.split(/[\n;]/);
  const rows = lines.filter((line) => line.trim()).map(values);
  if (!rows.length) throw new Error("Type some values, or choose a file.");
  return rows;
}

/** NumPy wraps long rows, so where there are brackets only they end one. */
function bracketed(text) {
  const [opened, closed] = [/\[/g, /\]/g].map((bracket) => text.match(bracket)?.length ?? 0);
  if (opened > closed) throw new Error("A [ is never closed. Is the end missing?");
  if (opened < closed) throw new Error("A ] has no [ before it. Is the start missing?");
  const outline = text.replace(ROW, "\0").replace(/\s/g, "");
  if (!/^(\0,?)+$|^\[(\0,?)+\]$/.test(outline)) {
    throw new Error("Put each row in brackets, as in [[1 2] [3 4]], with nothing else around it.");
  }
  const rows = [...text.matchAll(ROW)].map(([, row]) => row.replace(/,\s*$/, ""));
  const empty = rows.findIndex((row) => !row.trim());
  if (empty >= 0) throw new Error(`Row ${empty} has no values.`);
  return rows.flatMap((row) => row.split(";"));
}

/** A spreadsheet leaves an empty cell as two tabs, and a CSV file as two commas. */
function values(line, row) {
  return line
    .trim()
    .split(/\s*,\s*| *\t *|\s+/)
    .map((word, column) => {
      if (!word) {
        throw new Error(`Row ${row}, column ${column} is empty. Type ? for an undefined element.`);
      }
      // As an integer, -0 would lose its sign.
      return word === "?" ? null : word.replace(/^-0$/, "-0.0");
    });
}
