// The reader's choices live in the address's query, where a jump to a section leaves them alone.

/** @param {string} name */
export function chosen(name) {
  return new URLSearchParams(location.search).get(name);
}

/**
 * The present address with these choices, leading to a section.
 * @param {Record<string, string>} choices
 * @param {string} section
 */
export function addressWith(choices, section) {
  const address = new URL(location.href);
  for (const [name, value] of Object.entries(choices)) address.searchParams.set(name, value);
  address.hash = section;
  return address.href;
}

/** @param {string} address */
export function remember(address) {
  try {
    history.replaceState(null, "", address);
  } catch {
    // A page in a sandboxed frame may not change its address.
  }
}
