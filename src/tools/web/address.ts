import ipaddr from 'ipaddr.js';
import { UserError } from '../../host/errors.ts';

const LONGEST_URL = 8000;
const LOCAL_NAME = /^[^.]*$|\.(localhost|local|internal|lan|home\.arpa)$/;
const GLOBAL_V6 = ipaddr.IPv6.parseCIDR('2000::/3');
const NAT64 = ipaddr.IPv6.parseCIDR('64:ff9b::/96');

export function webUrl(text: string, base?: URL): URL {
  const hasScheme = base || /^[a-z][a-z\d+.-]*:(?!\d+(\/|$))/i.test(text);
  const whole = hasScheme ? text : `https://${text}`;
  const url = whole.length <= LONGEST_URL && URL.canParse(whole, base?.href) ? new URL(whole, base) : undefined;
  if (url?.protocol !== 'https:' && url?.protocol !== 'http:') {
    throw new UserError('url', `"${text.slice(0, 200)}" is not an http or https URL of up to 8,000 characters.`);
  }
  if (!hasScheme && isPrivateHost(url)) url.protocol = 'http:';
  return url;
}

/** Anything but an ordinary address on the internet: loopback, private, link-local, shared, multicast or reserved. */
export function isPrivateAddress(text: string): boolean {
  const address = ipaddr.process(text.replace(/%.*/, ''));
  if (address instanceof ipaddr.IPv4) return address.range() !== 'unicast';
  // A network without IPv4 reaches every IPv4 host through this prefix.
  if (address.match(NAT64)) return isPrivateAddress(address.toByteArray().slice(12).join('.'));
  return address.range() !== 'unicast' || !address.match(GLOBAL_V6);
}

export const bareHost = (url: URL): string => url.hostname.replace(/^\[|]$/g, '');

/** As far as the text tells. The URL parser has already turned hexadecimal and other spellings into plain ones. */
export function isPrivateHost(url: URL): boolean {
  const host = bareHost(url);
  return ipaddr.isValid(host) ? isPrivateAddress(host) : LOCAL_NAME.test(host.replace(/\.$/, ''));
}
