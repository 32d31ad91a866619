"""HTML's character references. Their table is 0.3 MB, so it loads with the first text that has one."""


def unescaped(text: str) -> str:
    if "&" not in text:
        return text

    import html

    return html.unescape(text)
