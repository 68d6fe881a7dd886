/** No terminal draws it wider. Too wide a guess only ends a line early. */
function columnsOf(character: string): number {
  return character < '\u0300' || '⟨⟩…·'.includes(character) ? 1 : 2;
}

/** Cuts a line into pieces that fit, after a space where one is near. No character is lost. */
export function wrap(line: string, width: number): string[] {
  if (line.length * 2 <= width) return [line];
  const pieces: string[] = [];
  let piece = '';
  let columns = 0;
  for (const character of line) {
    if (columns + columnsOf(character) > width) {
      const afterSpace = piece.lastIndexOf(' ') + 1;
      const cut = afterSpace > piece.length / 2 ? afterSpace : piece.length;
      pieces.push(piece.slice(0, cut));
      piece = piece.slice(cut);
      columns = [...piece].reduce((sum, each) => sum + columnsOf(each), 0);
    }
    piece += character;
    columns += columnsOf(character);
  }
  return [...pieces, piece];
}
