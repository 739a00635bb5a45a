// Calls to the server, and who is logged in.

export class Refusal extends Error {
  /** @param {number} status @param {string} message */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/**
 * @template Reply
 * @param {string} method
 * @param {string} path What follows /api.
 * @param {object} body
 * @returns {Promise<Reply>}
 */
export async function api(method, path, body = {}) {
  const sent = method === "GET" ? {} : { headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(`/api${path}`, { method, ...sent }).catch(() => {
    throw new Refusal(0, "the server cannot be reached; check your connection and try again");
  });
  const reply = await response.json().catch(() => ({ error: `the server answered ${response.status}` }));
  if (response.status === 401 && me) {
    setMe(null);
  }
  if (!response.ok) {
    throw new Refusal(response.status, reply.error);
  }
  return reply;
}

/** Its title, and whether it is the demo. The frame fills it in. */
export const about = { title: "", demo: false };

/** @type {Account | null} */
export let me = null;

/** The frame listens for this, and shows another screen if someone has logged in or out. @param {Account | null} to */
export function setMe(to) {
  const switched = to?.id !== me?.id;
  me = to;
  dispatchEvent(new CustomEvent("account", { detail: switched }));
}

/** Resolves to whether someone is logged in. */
export async function fetchMe() {
  try {
    setMe(await api("GET", "/me"));
  } catch (error) {
    if (!(error instanceof Refusal && error.status === 401)) {
      throw error;
    }
  }
  return me !== null;
}
