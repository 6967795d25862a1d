/** Drives any page that has `window.geoui`, from outside the browser. */
export { type Bridge, type BridgeOptions, createBridge } from "./connect.ts";
export { type PageOptions, pageApp } from "./page-app.ts";
