// Stores the server's token. It lasts as long as the tab, unless the user asks to have it remembered.

const KEY = "ripplerank.token";

export const token = () => sessionStorage.getItem(KEY) ?? localStorage.getItem(KEY) ?? "";

export function saveToken(/** @type {string} */ value, /** @type {boolean} */ remember) {
  forgetToken();
  (remember ? localStorage : sessionStorage).setItem(KEY, value);
}

export function forgetToken() {
  sessionStorage.removeItem(KEY);
  localStorage.removeItem(KEY);
}
