import PlotlyChart from "../../chart/plotly-chart.tsx";
import { startShare } from "./start.tsx";

startShare(PlotlyChart);
