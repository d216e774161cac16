const WITH_SCHEME = /https?:\/\/[^\s/?#<>"'`),;*|]+/gi;
// The look ahead for a dot keeps the plain words of a long message out of the matches.
const BARE = /(?<![\w@./\\-])(?=[a-z\d-]{1,250}\.[a-z\d])[a-z\d][a-z\d.-]{2,250}\/?/gi;
// Many file endings are also top-level domains (README.md, main.py), so a bare name must look like a site.
const SITE = /^www\.|\.(com|org|net|io|dev|ai|edu|gov|co\.[a-z]{2})$|\.[a-z]{2,}\/$/i;

/** The form in which hosts are compared. */
export const hostOf = (url: string): string => new URL(url).hostname.replace(/^www\.(?=.+\..)|\.$/g, '');

/** The hosts that a message names. */
export function hostsIn(text: string): string[] {
  const sites = (text.match(BARE) ?? []).map((word) => word.replace(/\.+$/, '')).filter((word) => SITE.test(word));
  const urls = [...(text.match(WITH_SCHEME) ?? []), ...sites.map((site) => `http://${site}`)];
  return urls.filter((url) => URL.canParse(url)).map(hostOf);
}
