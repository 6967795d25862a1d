// Model-written questions over real files: four conversations in each of four languages.
const AIRPORTS = "uploads/airports.csv";
const TRAFFIC = "uploads/2011_february_us_airport_traffic.csv";
const QUAKES = "uploads/earthquakes.json";
const WORLD = "uploads/world.gpkg";
const BIRTHS = "statistics/nc-sids.geojson";

const talk = (language, file, ...questions) => ({ language, file, questions });

export const CONVERSATIONS = [
  talk(
    "en",
    WORLD,
    "Which three countries have the most people, and what share of the world's population is that?",
    "Score African countries 50% on life expectancy, 30% on GDP per head and 20% on population, each scaled from 0 to 1. Who leads, and by how much?",
    "Make life expectancy 70% and the other two 15% each. Does the order change?",
    "How does Europe's population density compare with Asia's?",
  ),
  talk(
    "pt",
    BIRTHS,
    "Como mudou a taxa de mortes súbitas por 1.000 nascimentos entre 1974–78 e 1979–84?",
    "Quais são os três condados com a maior taxa no segundo período, entre os que têm pelo menos 2.000 nascimentos?",
    "Onde é que os nascimentos mais cresceram, em percentagem?",
    "Quantos condados não tiveram nenhuma morte em nenhum dos períodos?",
  ),
  talk(
    "de",
    TRAFFIC,
    "Welche Flughäfen hatten die meisten Flüge, und wie groß ist der Abstand zwischen Platz 1 und Platz 2?",
    "Welchen Anteil haben Texas und Kalifornien zusammen?",
    "Bewerte die Bundesstaaten: 60 % nach Flügen, 40 % nach Zahl der Flughäfen, jeweils als Anteil am Höchstwert. Wer liegt vorn?",
    "Wie weit ist der verkehrsreichste Flughafen vom zweitgrößten entfernt?",
  ),
  talk(
    "es",
    QUAKES,
    "¿Cuántos terremotos de magnitud 4,5 o más hubo, y dónde fue el más fuerte?",
    "¿Cómo cambió el número de eventos de un día a otro durante la semana?",
    "¿Qué red registró más eventos y qué porcentaje del total representa?",
    "¿Es mayor la magnitud media en Alaska o en California?",
  ),
  talk(
    "en",
    BIRTHS,
    "Did births rise or fall between 1974–78 and 1979–84, and by how much?",
    "Rank the five largest counties by births in the later period, with their death rates.",
    "Where does Robeson stand on the rate in each period?",
    "In how many counties did the rate fall?",
  ),
  talk(
    "pt",
    WORLD,
    "Qual é a população do Brasil e que posição ocupa no mundo?",
    "Compara a esperança de vida de Portugal, Angola e Moçambique.",
    "Dá uma nota aos países da América do Sul: 60% PIB per capita e 40% esperança de vida, em relação ao máximo. Quais os três primeiros?",
    "Qual é a área total da África, em km² e em hectares?",
  ),
  talk(
    "de",
    QUAKES,
    "Wie viele Ereignisse enthält die Datei, und aus welchem Zeitraum stammen sie?",
    "Gab es am 5. Februar mehr oder weniger Beben als am 1. Februar?",
    "Welches Beben haben die meisten Menschen gespürt?",
    "Wie viele Ereignisse waren gar keine Erdbeben?",
  ),
  talk(
    "es",
    AIRPORTS,
    "¿Qué estados tienen más aeropuertos?",
    "¿Cuántas veces más aeropuertos tiene Texas que Nueva York?",
    "¿Cuál es el aeropuerto más al norte y a qué distancia está del de Anchorage (ANC)?",
    "¿Cuántos aeropuertos hay a menos de 50 km de LAX y cuál es el más cercano?",
  ),
  talk(
    "en",
    QUAKES,
    "Summarise this week of earthquakes for a news brief.",
    "Was the second half of the week busier than the first?",
    "What were the second and third strongest?",
    "What is the median number of felt reports?",
  ),
  talk(
    "pt",
    TRAFFIC,
    "Quantos voos houve no total e qual foi a média por aeroporto?",
    "Que fatia dos voos cabe aos dez maiores aeroportos?",
    "Chicago tem mais voos do que Nova Iorque, somando os aeroportos de cada cidade?",
    "Qual é o aeroporto menos movimentado da Flórida?",
  ),
  talk(
    "de",
    BIRTHS,
    "Wie hat sich die Zahl der Todesfälle vom ersten zum zweiten Zeitraum verändert?",
    "Erstelle einen Risikoindex: 70 % Rate 1979–84, 30 % Rate 1974–78. Welche drei Countys liegen vorn?",
    "Wie groß ist das flächenmäßig größte County?",
    "Liegt Mecklenburg über oder unter dem Durchschnitt des Bundesstaats?",
  ),
  talk(
    "es",
    WORLD,
    "¿Cuál es el país más rico por habitante y cuántas veces supera al más pobre?",
    "¿Cuál es la esperanza de vida media por continente, ponderada por población?",
    "¿En qué puesto de Europa queda España por superficie y por población?",
    "¿Cuántos países superan los 100 millones de habitantes?",
  ),
  talk(
    "en",
    AIRPORTS,
    "How many airports are there, and how many lie outside the USA?",
    "Which city has the most, and which comes second?",
    "How far is JFK from SFO, in miles?",
    "What share of airports have 'International' or 'Intl' in their name?",
  ),
  talk(
    "pt",
    QUAKES,
    "Qual foi o sismo mais forte, quando e onde?",
    "Que percentagem dos sismos teve magnitude inferior a 2?",
    "A magnitude média subiu ou desceu do primeiro para o último dia completo?",
    "Quantos têm alerta de tsunami?",
  ),
  talk(
    "de",
    WORLD,
    "Wie viele Menschen leben in Asien, und welcher Anteil der Weltbevölkerung ist das?",
    "Ist Deutschland dichter besiedelt als Polen?",
    "Welche drei Länder haben die höchste Lebenserwartung?",
    "Wie groß ist Russland im Vergleich zu Kanada?",
  ),
  talk(
    "es",
    BIRTHS,
    "¿Subió o bajó la tasa de muertes por cada 1.000 nacimientos entre los dos periodos?",
    "¿Qué condado mejoró más, entre los de más de 3.000 nacimientos en ambos periodos?",
    "Puntúa los condados: 50 % crecimiento de nacimientos y 50 % nacimientos en 1979–84, ambos de 0 a 1. ¿Cuáles ganan?",
    "¿Qué parte de los nacimientos de 1979–84 se concentra en los cinco mayores?",
  ),
];
