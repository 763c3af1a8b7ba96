"""What a reader does on a page."""

ROWS = "#board tbody tr:not(.warning)"


def open_all(page):
    page.get_by_role("button", name="Open all").click()
    page.get_by_role("button", name="Fold all").wait_for()
    return page


def open_leaderboard(page):
    page.get_by_role("link", name="Leaderboard").click()
    page.locator("#board").wait_for()
    return page


def column(page, name):
    headers = page.locator("#board th").all_text_contents()
    return page.locator(f"{ROWS} td:nth-child({headers.index(name) + 1})").all_inner_texts()


def sort_by(page, name):
    page.locator("#board").get_by_role("button", name=name, exact=True).click()
