// Where the operator is: the URL's fragment holds the filter, the page of the list, and the open run.

export const FILTERS = ['q', 'endpoint', 'cause', 'since', 'before'];

export const place = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

export const filter = () => Object.fromEntries(Object.entries(place()).filter(([name]) => FILTERS.includes(name)));

export const linkTo = target => '#' + new URLSearchParams(Object.entries(target).filter(([, value]) => value));

export const listLink = () => linkTo({...place(), run: ''});
