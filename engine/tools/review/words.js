// The page's own words. Those of the marks come with the data.

const WORDS = {
  en: {
    otherLanguage: "日本語", ranks: "abcdefghi", players: "Players", games: "Games", moves: "Moves",
    chance: "Black's winning chance", faults: "Mistakes", noFaults: "None was found.", start: "Start",
    first: "Start", back: "Back", forward: "Forward", last: "End", nextFault: "Next mistake", flip: "Flip",
    better: "Better", best: "Best", next: "Expected", threat: "If ignored", variation: "Variation",
    declare: "to declare a win", foul: "illegal move", over: "game over", toGame: "Back to the game",
    keys: "The arrow keys step through the game, or through a line that you have clicked. Esc leaves the line.",
    sides: () => ["Black", "White"],
    mate: (plies) => `mate in ${plies}`,
    result: (plies, winner) => `${plies} moves${winner ? `, ${winner} won` : ""}`,
    gameColumns: ["File", "Black", "White", "Result"],
    playerColumns: ["Player", "Games", "Won", "Lost", "Moves", "Best", "Mean loss"],
  },
  ja: {
    otherLanguage: "English", ranks: "一二三四五六七八九", players: "対局者", games: "対局", moves: "棋譜",
    chance: "先手（下手）の期待勝率", faults: "悪手と最善手順", noFaults: "見つかりませんでした。", start: "開始局面",
    first: "最初へ", back: "戻る", forward: "進む", last: "最後へ", nextFault: "次の悪手", flip: "反転",
    better: "最善", best: "最善", next: "読み筋", threat: "放置すると", variation: "変化",
    declare: "入玉宣言", foul: "反則手", over: "終局", toGame: "本譜に戻る",
    keys: "矢印キーで本譜や、クリックした手順を進めます。Esc で本譜に戻ります。",
    sides: (game) => game?.sides ?? ["先手", "後手"],
    mate: (plies) => `${plies}手詰`,
    result: (plies, winner) => `まで${plies}手${winner ? `で${winner}の勝ち` : ""}`,
    gameColumns: ["ファイル", "先手", "後手", "結果"],
    playerColumns: ["対局者", "対局数", "勝", "敗", "手数", "最善手率", "平均損失"],
  },
};
