// What a link to the page can name: `#session=…`, a program (links.js), and an entry of the reference.

const current = () => new URLSearchParams(location.hash.slice(1));

export const named = (name) => current().get(name);

/** The present address with these changes. Null removes a name. */
export function link(changes) {
  const names = current();
  for (const [name, value] of Object.entries(changes)) {
    if (value == null) names.delete(name);
    else names.set(name, value);
  }
  return `#${names}`;
}

export const record = (changes) => history.replaceState(null, "", link(changes));

export const NO_ENTRY = { rule: null, operation: null, warning: null };

const entryLink = (entry) => link({ ...NO_ENTRY, ...entry });

export const ruleLink = (rule) => entryLink({ rule });

export const operationLink = (operation) => entryLink({ operation });

export const warningLink = (warning) => entryLink({ warning });
