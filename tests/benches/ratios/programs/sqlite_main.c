#include <sqlite3.h>
#include <stdio.h>

static int print_row(void *unused, int count, char **values, char **names) {
    for (int column = 0; column < count; column++) printf("%s%c", values[column], column + 1 < count ? ' ' : '\n');
    return 0;
}

int main(void) {
    sqlite3 *database;
    sqlite3_open(":memory:", &database);
    return sqlite3_exec(database,
        "create table sale(id integer primary key, shop, amount);"
        "with recursive n(i) as (values(1) union all select i + 1 from n where i < 10000)"
        "  insert into sale select i, 'shop ' || (i * 7919 % 97), i * 31 % 1000 from n;"
        "create index by_shop on sale(shop, amount);"
        "update sale set amount = amount + 1 where id % 3 = 0;"
        "select shop, count(*), sum(amount) from sale group by shop order by 3 desc, 1 limit 5;",
        print_row, NULL, NULL);
}
