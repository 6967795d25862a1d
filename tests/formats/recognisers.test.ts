import fc from "fast-check";
import { writeOds } from "hucre";
import iconv from "iconv-lite";
import { describe, expect, test } from "vitest";
import { useApp } from "../support/app.ts";
import { collection, feature, NO_SPATIAL, point, refusedUpload } from "../support/files.ts";

const app = useApp(NO_SPATIAL);

/** In text, `¶` ends a line. `last` is the values of the last column. */
async function upload(content, fields) {
  const thread = app.thread();
  const bytes = typeof content === "string" ? content.replaceAll("¶", "\n") : await content;
  return opened(thread, await thread.upload("data", bytes, fields));
}

async function opened(thread, reply) {
  const value = await thread.value(reply.name);
  const cells = value.features?.map(({ properties }) => properties) ?? value;
  const name = reply.columns.findLast((column) => column.name !== "geometry")?.name;
  return {
    ...reply,
    cells,
    last: cells.map((row) => row[name]),
    points: value.features?.map(({ geometry }) => geometry?.coordinates),
    said: reply.notes.join(" "),
    again: async (json) =>
      opened(thread, await app.json(`${thread.path}/files/${reply.name}/reread`, { json })),
  };
}

const near = (position) => position.map((degrees) => expect.closeTo(degrees, 4));

describe("rows that are not data are set aside", () => {
  test.each([
    ["a total first, under any label", "a;n¶Bayern;1357¶Passau;402¶Hof;618¶Cham;337", [2]],
    ["a total in another script", "州,人口¶甲,400¶乙,500¶合計,900", [4]],
    ["a total of rounded figures", "a,n¶x,120.4¶y,80.4¶z,99.4¶Overall,300.3", [5]],
    ["a label in a column of years", "year,n¶2020,5¶2021,7¶2022,9¶Total,21", [5]],
    [
      "subtotals with no label",
      "r,t,n¶N,a,41¶N,b,60¶N,,101¶S,c,25¶S,d,75¶S,e,3¶S,,103¶,,204",
      [4, 8, 9],
    ],
    [
      "states among counties",
      "a,n¶Ohio,900¶Ohio County,310¶Lake County,590¶Iowa,77¶Lee County,31¶Sac County,46",
      [2, 5],
    ],
    [
      "a total in each group",
      "geo,sex,n¶AT,Total,30¶AT,M,14¶AT,F,16¶DE,Total,300¶DE,M,141¶DE,F,159",
      [2, 5],
    ],
    ["labels under codes", "GEO,B01¶Area,Estimate!!Median gross rent¶a,12¶b,14", [2]],
    ["hashtags", "Site,People¶#loc +name,#affected¶a,9¶b,12", [2]],
    ["a header that comes again", "Name,City¶Ann,Paris¶\uFEFFname,city¶Cy,Oslo", [3]],
    [
      "details above, and prose below",
      "Report,Monthly¶By,me¶¶a,n¶x,1¶y,7¶¶Figures are rounded, and may not add up.",
      [1, 2, 8],
    ],
  ])("%s", async (_what, content, rows) => {
    const { setAside, questions, rows: kept } = await upload(content);
    const lines = content.split("¶").filter(Boolean).length;
    expect([setAside.rows.map(({ row }) => row), kept, questions]).toEqual([
      rows,
      lines - 1 - rows.length,
      [],
    ]);
  });

  test("where they can be seen, and put back", async () => {
    const read = await upload("a,n¶x,10¶y,32¶Total,42");
    expect(read.setAside).toEqual({
      total: 1,
      rows: [{ row: 4, reason: "total", cells: ["Total", "42"] }],
    });
    expect((await read.again({ keepRows: [4], dropRows: [2] })).last).toEqual([32, 42]);
  });
});

describe("what a cell stands for", () => {
  test.each([
    ["no data, below zero", "a,v¶a,12.5¶b,-9999¶c,-3.2¶d,-8888", [12.5, null, -3.2, null]],
    ["no data, far above", "a,v¶a,12¶b,99999¶c,30", [12, null, 30]],
    [
      "a word in two columns of figures",
      "a;u;v¶a;vertraulich;vertraulich¶b;12;7¶c;5;90",
      [null, 7, 90],
    ],
    ["thousands, by the zero that they keep", "a;v¶a;7.250¶b;615", [7250, 615]],
    ["thousands in the Indian way", 'a,v¶a,"₹3,40,000.50"¶b,"12,000"', [340000.5, 12000]],
    ["an accountant's minus, among plain numbers", "a,v¶a,(1.250)¶b,2.5", [-1.25, 2.5]],
    ["percentages beside shares", "a,v¶a,48%¶b,0.625", [0.48, 0.625]],
    [
      "months in other languages",
      "a;v¶a;3. März 2024¶b;15 de enero de 2023¶c;1 févr. 2022",
      ["2024-03-03", "2023-01-15", "2022-02-01"],
    ],
    ["short years of the last century", "a,v¶a,15/6/61¶b,30/3/87", ["1961-06-15", "1987-03-30"]],
    ["seconds since 1970", "a,Datum¶a,1688299200", ["2023-07-02T12:00:00.000Z"]],
    ["money with a date in its name", "a,Paid to date¶a,25400¶b,41251", [25400, 41251]],
    ["numbers in quotes", '[{"id":"7","v":"950"},{"id":"8","v":"12000"}]', [950, 12000]],
    ["codes that were written as decimals", "a,fips¶a,48301.0¶b,1001.0", ["48301", "1001"]],
    ["R's row names", "a\tv¶x\tp\t3¶y\tq\t4", [3, 4]],
    [
      "French in Windows-1252",
      iconv.encode("n;ville\n1;Besançon\n2;Orléans et la forêt\n", "win1252"),
      ["Besançon", "Orléans et la forêt"],
    ],
  ])("%s", async (_what, content, values) => {
    expect(await upload(content)).toMatchObject({ last: values, questions: [] });
  });

  test("flags go beside their figures", async () => {
    expect((await upload("geo\trate¶AT\t5.1 p¶FR\t: c¶PL\t2.8")).cells).toEqual([
      { geo: "AT", rate: 5.1, rate_flag: "p" },
      { geo: "FR", rate: null, rate_flag: null },
      { geo: "PL", rate: 2.8, rate_flag: null },
    ]);
  });

  test("two rows name the columns when one cannot", async () => {
    expect((await upload("Farm,Oats,,Rye,¶,t,ha,t,ha¶A,1,2,3,4¶B,5,6,7,8")).cells[0]).toEqual({
      Farm: "A",
      "Oats t": 1,
      "Oats ha": 2,
      "Rye t": 3,
      "Rye ha": 4,
    });
  });

  test.each(["de-DE", "fr-FR", "en-IN", "de-CH"])("any amount, as %s writes it", async (locale) => {
    const amounts = fc
      .sample(fc.integer({ min: -1e11, max: 1e11 }), { seed: 5, numRuns: 60 })
      .map((cents) => cents / 100);
    const lines = amounts.map((amount, at) => `r${at}\t${amount.toLocaleString(locale)}`);
    expect((await upload(`a\tv¶${lines.join("¶")}`)).last).toEqual(amounts);
  });
});

describe("where a row is", () => {
  const santiago = [-70.66, -33.45];
  test.each([
    ["hemispheres in columns", "lat,lat_hem,lon,lon_hem¶33.45,Sur,70.66,Oeste"],
    ["hemispheres in names", "Latitud S,Longitud O¶33.45,70.66"],
    ["decimal minutes", "lat,lon¶S 33 27.000,W 070 39.600"],
    ["any marks", "lat,lon¶33d27m00sS,70º39’36’’W¶33-27-00S,-70:39:36"],
    ["a column for each part", "LatD,LatM,LatS,NS,LonD,LonM,LonS,EW¶33,27,0,S,70,39,36,W"],
    ["minutes run together", "lat,ns,lon,ew¶3327.000,S,07039.600,W"],
    ["seconds run together", "lat,lon¶332700S,0703936W"],
    ["millionths", "latE6,lngE6¶-33450000,-70660000"],
    ["the country in its row", "país,lat,lon¶Chile,33.45,70.66¶Chili,33.45,70.66¶CHL,33.45,70.66"],
    ["swapped, by the country in its row", "country,lat,lon¶Chile,-70.66,-33.45"],
    ["words for length and width", "szerokość;długość¶-33,450001;-70,660001"],
    ["one cell, after an address", 'n,Location¶a,"1 Alameda (-33.45, -70.66)"'],
    ["one cell, in the order of its name", 'n,lon_lat¶a,"-70.66,-33.45"'],
    ["an object", '[{"site":{"geo":{"lat":"-33.45","lng":"-70.66"}}}]'],
    ["GeoJSON in a cell", 'n,g¶a,"{""coordinates"": [-70.66, -33.45, 9], ""type"": ""Point""}"'],
    [
      "hexadecimal WKB",
      `n,g¶a,\\x0101000000${Buffer.from(new Float64Array(santiago).buffer).toString("hex")}`,
    ],
    [
      "Esri JSON",
      JSON.stringify({
        spatialReference: { wkid: 4326 },
        features: [{ attributes: { n: 1 }, geometry: { x: -70.66, y: -33.45 } }],
      }),
    ],
    [
      "TopoJSON",
      JSON.stringify({
        type: "Topology",
        transform: { scale: [0.01, 0.01], translate: [-71, -34] },
        arcs: [],
        objects: { a: point(34, 55) },
      }),
    ],
    ["a JSON sequence", `\u001e${JSON.stringify(feature(point(...santiago)))}¶`.repeat(2)],
    ["a list of lists", '[["n","lat","lon"],["a",-33.45,-70.66]]'],
    ["JSON by column", '{"lat":{"0":-33.45},"lon":{"0":-70.66}}'],
    ["JSON with its names apart", '{"columns":["lat","lon"],"data":[[-33.45,-70.66]]}'],
  ])("%s", async (_what, content) => {
    const { points, rows } = await upload(content);
    expect(points).toEqual(Array(rows || 1).fill(near(santiago)));
  });

  test("a point that misses its country among others that do not is named", async () => {
    const { doubts } = await upload(
      "country,lat,lon¶Kenya,-1.29,36.82¶Peru,-12.04,77.03¶France,48.8,2.3",
    );
    expect(doubts).toEqual([expect.stringContaining("12.04° S, 77.03° E for Peru")]);
  });

  test("a height of 0 is a height", async () => {
    expect((await upload(collection([0, 6].map((z) => feature(point(1, 2, z)))))).last).toEqual([
      0, 6,
    ]);
  });

  test.each(["1,2,0,3,4,0", "1,2,3,4"])("a KML line written %s", async (numbers) => {
    const kml = `<kml><Placemark><LineString><coordinates>${numbers}</coordinates></LineString></Placemark></kml>`;
    expect((await upload(kml)).points.flat(2)).toEqual([1, 2, 3, 4]);
  });
});

describe("two plausible readings are a question, and the column stays text meanwhile", () => {
  test.each([
    ["a;v¶a;5.412¶b;12.871", ["5.412", "12.871"], [5.412, 12.871], [5412, 12871]],
    ["a,v¶a,01/02/2024", ["01/02/2024"], ["2024-02-01"], ["2024-01-02"]],
    ["a,v¶a,15/6/60", ["15/6/60"], ["1960-06-15"], ["2060-06-15"]],
    ["a,v¶a,120¶b,<5¶c,95", ["120", "<5", "95"], [120, null, 95], ["120", "<5", "95"]],
    [
      "a,v¶a,12¶b,999¶c,30¶d,999",
      ["12", "999", "30", "999"],
      [12, null, 30, null],
      [12, 999, 30, 999],
    ],
    ["a,v¶a,12¶b,20¶c,(X)¶Total,60", ["12", "20", "(X)", "60"], [12, 20, null], [12, 20, null, 60]],
  ])("%s", async (content, meanwhile, ...answers) => {
    const read = await upload(content);
    expect(read).toMatchObject({ last: meanwhile, questions: [{ columns: ["v"] }] });
    expect(read.doubts).toEqual([expect.stringContaining(read.questions[0].text)]);
    for (const [at, { corrections }] of read.questions[0].choices.entries())
      expect(await read.again(corrections)).toMatchObject({ last: answers[at], doubts: [] });
  });

  test.each([
    ["lat,lon¶48 12 N,16 30 O", "48.2° N, 16.5° W", [-16.5, 48.2]],
    ['n,coords¶a,"[48.2, 16.5]"', "48.2° N, 16.5° E", [16.5, 48.2]],
    ["lat,lon¶482000000,165000000", "48.2° N, 16.5° E", [16.5, 48.2]],
  ])("%s", async (content, preview, position) => {
    const read = await upload(content);
    const [choice] = read.questions[0].choices;
    expect([read.kind, choice.preview]).toEqual(["table", [preview]]);
    expect((await read.again(choice.corrections)).points).toEqual([near(position)]);
  });

  test("a second row of words above the only column of figures", async () => {
    const read = await upload("Details,Values¶county,beds¶Adams,120¶Boulder,185");
    const { cells } = await read.again(read.questions[0].choices[0].corrections);
    expect(cells[0]).toEqual({ county: "Adams", beds: 120 });
  });

  test("empty cells under a group's name", async () => {
    const read = await upload("group,name¶A,x¶,y¶,z¶B,w¶,v");
    const { cells } = await read.again(read.questions[0].choices[0].corrections);
    expect(cells.map(({ group }) => group).join("")).toBe("AAABB");
  });
});

test.each([
  ["a sum by chance", "a,n¶x,120¶y,180¶z,300"],
  ["shares of a whole", "party,share¶A,50¶B,23¶C,17¶D,10"],
  ["a brand called Total", "brand,pumps¶Total,8¶Shell,4¶Esso,4¶Total,6¶BP,9¶Total,3¶Esso,12"],
  [
    "prices that end in 9, and debts",
    "a,price,balance¶a,999,-5000¶b,450,1200¶c,999,-5000¶d,120,80",
  ],
  ["floors, house numbers and weights", "floor,no,kg¶1,12 b,1.250¶Ground,14,2.375¶2,7 c,0.500"],
  ["the sizes of furniture", "item,Breite,Länge¶Tisch,0.80,1.60¶Bank,0.45,2.05"],
  ["a bus's heading", "lat,lon,heading¶41.5,-87.5,S¶41.6,-87.6,N"],
  ["where a shop's food is from", "country,lat,lon¶Japan,51.51,-0.12¶Peru,51.52,-0.13"],
])("a clean file is taken as it is: %s", async (_what, content) => {
  const { doubts, setAside, cells, points } = await upload(content);
  const [, ...lines] = content.split("¶").map((line) => line.split(","));
  const plain = (cell) => (Number.isNaN(Number(cell)) ? cell : Number(cell));
  expect([doubts, setAside.total]).toEqual([[], 0]);
  expect(cells.map((row) => Object.values(row).map(plain))).toEqual(
    lines.map((line) => line.map(plain)),
  );
  expect(points).toEqual(
    content.includes("lat,") ? cells.map(({ lon, lat }) => [lon, lat]) : undefined,
  );
});

test("a label merged down belongs to each row, and an amount does not", async () => {
  const rows = [
    ["district", "school", "grant"],
    ["Hill", "Ash", 500],
    [null, "Beech"],
    ["River", "Elder", 70],
  ];
  const merges = [0, 2].map((column) => ({
    startRow: 1,
    endRow: 2,
    startCol: column,
    endCol: column,
  }));
  const { cells } = await upload(writeOds({ sheets: [{ name: "a", rows, merges }] }));
  expect(cells.map(Object.values)).toEqual([
    ["Hill", "Ash", 500],
    ["Hill", "Beech", null],
    ["River", "Elder", 70],
  ]);
});

describe("a long file, which DuckDB reads by itself", () => {
  const lines = Array.from({ length: 12_000 }, (_, n) => `"site, ${n}", ${n % 89} ,e\u0301`);
  const sum = lines.reduce((total, _, n) => total + (n % 89), 0);
  const long = (...more) =>
    [
      "Title",
      "",
      "name,n,note",
      ...lines.slice(0, 7000),
      ...more,
      ...lines.slice(7000),
      `Total,${sum},`,
    ].join("¶");

  test("reads as it does through the forgiving parser, with every cell checked", async () => {
    const strict = await upload(long("name,n,note", "far,n/a,"));
    const forgiving = await upload(long("name,n,note", "far,n/a,").replace("Title", 'Ti"tle"\r'));
    expect(strict.setAside.rows.map(({ row }) => row)).toEqual([1, 7004, 12_006]);
    expect(strict.cells.slice(6999, 7001)).toEqual([
      { name: "site, 6999", n: 6999 % 89, note: "é" },
      { name: "far", n: null, note: null },
    ]);
    expect(forgiving.cells).toEqual(strict.cells);
  });

  test("loses no row to a quote that never closes", async () => {
    const content = `a,b\n${"1,2\n".repeat(30_000)}3,"open\n5,6\n`;
    expect((await refusedUpload(app, "a.csv", content)).detail).toContain("row 30002");
  });
});
