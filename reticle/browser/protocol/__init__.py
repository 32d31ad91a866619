"""The protocols that a driven browser speaks: WebDriver BiDi and Chromium's CDP."""
