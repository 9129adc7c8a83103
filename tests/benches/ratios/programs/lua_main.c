#include <lauxlib.h>
#include <lualib.h>

int main(void) {
    lua_State *state = luaL_newstate();
    luaL_openlibs(state);
    return luaL_dostring(state,
        "local function paths(x, y) if x == 0 or y == 0 then return 1 end return paths(x - 1, y) + paths(x, y - 1) end\n"
        "local composite, primes = {}, {}\n"
        "for n = 2, 100000 do\n"
        "  if not composite[n] then primes[#primes + 1] = n; for m = n * n, 100000, n do composite[m] = true end end\n"
        "end\n"
        "local _, sevens = table.concat(primes, ' '):gsub('7 ', '')\n"
        "print(paths(10, 9), #primes, sevens)");
}
