"""A bar for each shader, in a panel for each guest, as SVG."""

from html import escape

Bars = list[tuple[str, float, float]]  # a shader's name, our figure and the peer's, which may be 0
NAMES, PANEL, ROW, TOP = 160, 250, 22, 56
OURS, PEER = "#1f6feb", "#c8ccd2"


def text(x: float, y: float, words: str, more: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {more}>{escape(words)}</text>'


def draw(title: str, panels: dict[str, Bars]) -> str:
    names = [name for name, _, _ in next(iter(panels.values()))]
    most = max(max(ours, peer) for bars in panels.values() for _, ours, peer in bars)
    width, height = NAMES + PANEL * len(panels), TOP + ROW * len(names) + 8
    parts = [f'<rect width="{width}" height="{height}" fill="white"/>', text(8, 20, title, 'font-size="14"')]
    parts += [text(NAMES - 8, TOP + ROW * row + 13, name, 'text-anchor="end"') for row, name in enumerate(names)]
    for column, (head, bars) in enumerate(panels.items()):
        left = NAMES + PANEL * column
        parts.append(text(left, TOP - 10, head, 'font-weight="bold"'))
        for row, (_, ours, peer) in enumerate(bars):
            top, lengths = TOP + ROW * row, [figure / most * (PANEL - 70) for figure in (peer, ours)]
            for length, colour in zip(lengths, (PEER, OURS)):
                parts.append(f'<rect x="{left}" y="{top + 2}" width="{length:.1f}" height="{ROW - 7}" fill="{colour}"/>')
            parts.append(text(left + max(lengths) + 4, top + 13, f"{ours:.2f} / {peer:.1f}" if peer else f"{ours:.2f}"))
    head = f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" font-family="sans-serif" font-size="11">'
    return "\n".join([head, *parts, "</svg>\n"])
