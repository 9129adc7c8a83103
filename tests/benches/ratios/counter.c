// A QEMU plugin that writes the number of instructions executed to the file $COUNT_FILE.
// Debian does not ship the plugin header, so the four functions that are needed are declared here.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

typedef uint64_t plugin;
struct block;
size_t qemu_plugin_tb_n_insns(const struct block *);
void qemu_plugin_register_vcpu_tb_exec_cb(struct block *, void (*)(unsigned, void *), int, void *);
void qemu_plugin_register_vcpu_tb_trans_cb(plugin, void (*)(plugin, struct block *));
void qemu_plugin_register_atexit_cb(plugin, void (*)(plugin, void *), void *);

int qemu_plugin_version = INTERFACE;
static unsigned long long total;

static void on_run(unsigned cpu, void *length) { total += (uintptr_t)length; }

static void on_translation(plugin self, struct block *block) {
    qemu_plugin_register_vcpu_tb_exec_cb(block, on_run, 0, (void *)qemu_plugin_tb_n_insns(block));
}

static void on_end(plugin self, void *path) {
    FILE *file = fopen(path, "w");
    fprintf(file, "%llu", total);
    fclose(file);
}

int qemu_plugin_install(plugin self, const void *about, int count, char **arguments) {
    qemu_plugin_register_vcpu_tb_trans_cb(self, on_translation);
    qemu_plugin_register_atexit_cb(self, on_end, getenv("COUNT_FILE"));
    return 0;
}
