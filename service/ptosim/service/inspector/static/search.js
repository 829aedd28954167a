// Finding entries by the words of a query.

/** Assembly writes TMATMUL.ACC for the catalog's TMATMUL_ACC, and rules' ids have hyphens. */
const plain = (text) => text.toLowerCase().replace(/[._-]/g, " ");

/**
 * The entries that have every word: those that have them in their `id`, closest first, and those
 * that need their `text` too.
 */
export function search(query, entries) {
  const words = plain(query).split(/\s+/).filter(Boolean);
  const phrase = words.join(" ");
  const has = (text) => words.every((word) => plain(text).includes(word));
  const distance = ({ id }) => {
    const name = plain(id);
    return [name === phrase, name.startsWith(`${phrase} `), name.startsWith(phrase), true].indexOf(
      true,
    );
  };
  return {
    byId: entries.filter(({ id }) => has(id)).sort((a, b) => distance(a) - distance(b)),
    byText: entries.filter(({ id, text }) => !has(id) && has(`${id} ${text}`)),
  };
}
