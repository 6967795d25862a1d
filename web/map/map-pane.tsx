/** Fills its parent with the open thread's map. */
export function MapPane() {
  return <section className="map-pane" aria-label="Map" />;
}
