#pragma once

typedef struct
{
  unsigned int word;
  unsigned int row_words, last_row_words, rows;
} FillParams;
