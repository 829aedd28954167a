// Plain data as YAML that reads well: a row of a tile to a line, and a program as it was typed.

const isNested = (value) => typeof value === "object" && value !== null;
const isEmpty = (value) =>
  value == null ||
  (isNested(value) && !Array.isArray(value)
    ? Object.values(value).every(isEmpty)
    : value.length === 0);

/** Keys whose values are null or empty are left out. */
export const yaml = (object) => `${block(object).join("\n")}\n`;

function block(value) {
  if (Array.isArray(value)) {
    return value.flatMap((item) =>
      (isFlat(item) ? [flow(item)] : block(item)).map(
        (line, index) => (index ? "  " : "- ") + line,
      ),
    );
  }
  return Object.entries(value)
    .filter(([, item]) => !isEmpty(item))
    .flatMap(([key, item]) => {
      const indented = (lines) => lines.map((line) => line && `  ${line}`);
      if (isListing(item)) {
        const lines = item.replace(/\n$/, "").split("\n");
        return [`${key}: |2${ending(item)}`, ...indented(lines)];
      }
      return isFlat(item) ? `${key}: ${flow(item)}` : [`${key}:`, ...indented(block(item))];
    });
}

/** YAML's mark for text that ends with no line break, or with an empty line. */
const ending = (text) => (!text.endsWith("\n") ? "-" : /(^|\n)\n$/.test(text) ? "+" : "");

const isFlat = (value) => !isNested(value) || (Array.isArray(value) && !value.some(isNested));

/** Several lines, with no character that only a quoted string can hold. */
const isListing = (value) =>
  typeof value === "string" && value.includes("\n") && !/[^\P{C}\n\t]|[\u2028\u2029]/u.test(value);

function flow(value) {
  if (Array.isArray(value)) return `[${value.map(flow).join(", ")}]`;
  const plain = /^\w[\w#.-]*$/.test(value) && !/^(null|true|false)$/i.test(value);
  return plain ? String(value) : JSON.stringify(value);
}
