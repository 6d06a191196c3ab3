/* Shortest augmenting paths (Jonker and Volgenant, 1987), one for each row. A row may always stay
 * alone, so a search ends among its neighbours, and time grows in step with the rows. */
#include "analysis/assignment.h"

typedef struct
{
  LbPairing *held; /* NULL while the column is free */
  LbPairing *reached_by;
  double price, distance;
} Column;

typedef struct
{
  LbPairing *first, *end, *held;
} Row;

typedef struct
{
  Row *rows;
  Column *columns;
  guint *reached; /* the columns of this search: first those whose distance is final */
  guint n_reached, n_settled;
} Search;

/* @base is the cost of the path on which @row gives up its column. */
static void
reach_from (Search *self, guint row, double base)
{
  for (LbPairing *pairing = self->rows[row].first; pairing < self->rows[row].end; pairing++)
    {
      Column *column = &self->columns[pairing->column];
      double distance = base + pairing->cost + column->price;
      if (column->reached_by == NULL)
        self->reached[self->n_reached++] = pairing->column;
      else if (distance >= column->distance - 1e-9)
        continue;
      column->reached_by = pairing, column->distance = distance;
    }
}

/* Settles the nearest column, unless it is no nearer than @limit. */
static Column *
settle_nearest (Search *self, double limit)
{
  guint best = G_MAXUINT;
  for (guint i = self->n_settled; i < self->n_reached; i++)
    if (self->columns[self->reached[i]].distance < limit)
      best = i, limit = self->columns[self->reached[i]].distance;
  if (best == G_MAXUINT)
    return NULL;
  guint column = self->reached[best];
  self->reached[best] = self->reached[self->n_settled];
  self->reached[self->n_settled++] = column;
  return &self->columns[column];
}

static void
add_row (Search *self, guint row)
{
  /* The path ends at a free column, or where a row gives up its column and stays alone. */
  Column *end = NULL, *column;
  double length = 0;
  self->n_reached = self->n_settled = 0;
  reach_from (self, row, 0);
  while ((column = settle_nearest (self, length)) != NULL)
    {
      double base = column->distance - (column->held ? column->held->cost + column->price : 0);
      if (base < length)
        end = column, length = base;
      if (column->held != NULL)
        reach_from (self, column->held->row, base);
    }

  if (end != NULL && end->held != NULL)
    self->rows[end->held->row].held = NULL;
  while (end != NULL)
    {
      Row *taker = &self->rows[end->reached_by->row];
      Column *next = taker->held ? &self->columns[taker->held->column] : NULL;
      taker->held = end->held = end->reached_by;
      end = next;
    }
  for (guint i = 0; i < self->n_reached; i++)
    {
      column = &self->columns[self->reached[i]];
      column->price += i < self->n_settled ? MAX (length - column->distance, 0) : 0;
      column->reached_by = NULL;
    }
}

gboolean
lb_assign (LbPairing *pairings, guint count, guint n_rows, guint n_columns, GError **error)
{
  g_autofree Row *rows = lb_try_new (Row, n_rows, error);
  g_autofree Column *columns = rows ? lb_try_new (Column, n_columns, error) : NULL;
  g_autofree guint *reached = columns ? lb_try_new (guint, n_columns, error) : NULL;
  if (reached == NULL)
    return FALSE;
  for (guint i = 0; i < count; i++)
    {
      Row *row = &rows[pairings[i].row];
      row->first = row->first ? row->first : &pairings[i];
      row->end = &pairings[i + 1];
    }

  Search search = { rows, columns, reached };
  for (guint row = 0; row < n_rows; row++)
    add_row (&search, row);
  for (guint i = 0; i < count; i++)
    pairings[i].is_chosen = rows[pairings[i].row].held == &pairings[i];
  return TRUE;
}
