// chart.min.js, which the build adds to the page, defines this.
declare const Chart: typeof import("chart.js").Chart;
