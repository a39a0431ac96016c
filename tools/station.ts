export { Session as Station } from "./session.ts";
