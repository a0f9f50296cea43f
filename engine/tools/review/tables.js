// The tables of players and of games. A record's text enters the page only as textContent.

function parent(tag, children, className = "") {
  const node = element(tag, "", className);
  node.append(...children);
  return node;
}

function fillTable(table, headings, rows) {
  const row = (tag, cells) => parent("tr", cells.map((cell) => element(tag, cell)));
  table.replaceChildren(parent("thead", [row("th", headings)]), parent("tbody", rows.map((cells) => row("td", cells))));
}

function fillPlayers(table, players, words, faults) {
  const rows = players.map(({ name, side, cells }) => [name || words.sides()[side], ...cells]);
  fillTable(table, [...words.playerColumns, ...faults], rows);
}

function fillGames(table, games, language) {
  const rows = games.map((game) => [game.file, ...namesOf(game, WORDS[language]), resultOf(game, language)]);
  fillTable(table, WORDS[language].gameColumns, rows);
}

function namesOf(game, words) {
  return game.names.map((name, side) => name || words.sides(game)[side]);
}

function resultOf(game, language) {
  const words = WORDS[language];
  const how = game.foul ? `${words.foul} ${game.foul}` : game.ending?.[language];
  return words.result(game.plies.length - 1, words.sides(game)[game.winner]) + (how ? ` (${how})` : "");
}
