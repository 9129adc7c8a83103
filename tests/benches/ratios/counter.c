// A QEMU plugin that writes the number of instructions executed to the file $COUNT_FILE, and evenly spaced stretches of
// the run to $TRACE_FILE, as the address and the length of each block.
// Debian does not ship the plugin header, so the functions that are needed are declared here.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

typedef uint64_t plugin;
struct block;
uint64_t qemu_plugin_tb_vaddr(const struct block *);
size_t qemu_plugin_tb_n_insns(const struct block *);
void qemu_plugin_register_vcpu_tb_exec_cb(struct block *, void (*)(unsigned, void *), int, void *);
void qemu_plugin_register_vcpu_tb_trans_cb(plugin, void (*)(plugin, struct block *));
void qemu_plugin_register_atexit_cb(plugin, void (*)(plugin, void *), void *);

int qemu_plugin_version = INTERFACE;
static unsigned long long total;
static FILE *trace;

enum { PERIOD = 100003, STRETCH = 200 };
struct extent { unsigned long long address, length; };

static void on_run(unsigned cpu, void *data) {
    struct extent *extent = data;
    if (total % PERIOD < STRETCH) fprintf(trace, "%llx %llx\n", extent->address, extent->length);
    total += extent->length;
}

static void on_translation(plugin self, struct block *block) {
    struct extent *extent = malloc(sizeof *extent);
    *extent = (struct extent){qemu_plugin_tb_vaddr(block), qemu_plugin_tb_n_insns(block)};
    qemu_plugin_register_vcpu_tb_exec_cb(block, on_run, 0, extent);
}

static void on_end(plugin self, void *path) {
    FILE *file = fopen(path, "w");
    fprintf(file, "%llu", total);
    fclose(file);
    fclose(trace);
}

int qemu_plugin_install(plugin self, const void *about, int count, char **arguments) {
    trace = fopen(getenv("TRACE_FILE"), "w");
    qemu_plugin_register_vcpu_tb_trans_cb(self, on_translation);
    qemu_plugin_register_atexit_cb(self, on_end, getenv("COUNT_FILE"));
    return 0;
}
