/* An answer as one self-contained web page. Its template, style and scripts are in page/. */
#pragma once

#include "reports/answer.h"

/* The page's links to evidence are relative to `page_folder`, where it will be. */
char *html_report(const Answer *answer, const char *page_folder, GError **error);
