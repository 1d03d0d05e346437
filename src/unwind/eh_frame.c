#include "unwind/eh_frame.h"

#include "unwind/dwarf.h"

/* With the longest forms of its two numbers. */
enum { TABLE_HEADER_SIZE = 20, TABLE_ENTRY_SIZE = 8 };

static struct cursor view(struct unwind_target *target, uintptr_t address, size_t size) {
    const uint8_t *bytes = target->view_table(target, address, size);
    static const uint8_t nothing[1];
    return bytes ? (struct cursor){bytes, bytes + size, address + size, false}
                 : (struct cursor){nothing, nothing, 0, true};
}

static uint64_t read_in_format(struct cursor *cursor, unsigned encoding) {
    unsigned format = encoding & 0x07;
    if (format == DW_EH_PE_uleb128)
        return cursor_leb128(cursor, encoding & DW_EH_PE_signed);
    if (format > DW_EH_PE_udata8)
        return cursor_fail(cursor);
    unsigned size = format == DW_EH_PE_absptr ? sizeof(uintptr_t) : 1U << (format - 1);
    return encoding & DW_EH_PE_signed ? (uint64_t)cursor_signed(cursor, size) : cursor_unsigned(cursor, size);
}

static uintptr_t read_address(struct cursor *cursor, unsigned encoding) {
    uintptr_t place = cursor_address(cursor), value = read_in_format(cursor, encoding);
    unsigned base = encoding & 0xf0;
    return base == DW_EH_PE_pcrel ? place + value : base == DW_EH_PE_absptr ? value : cursor_fail(cursor);
}

/* The address of the last FDE that starts at or before `address`, or 0. Every linker writes this form of the table. */
static uintptr_t search_table(struct unwind_target *target, uintptr_t table, uintptr_t address) {
    struct cursor header = view(target, table, TABLE_HEADER_SIZE);
    uint64_t version = cursor_unsigned(&header, 1);
    unsigned section_encoding = (unsigned)cursor_unsigned(&header, 1),
             count_encoding = (unsigned)cursor_unsigned(&header, 1);
    if (version != 1 || cursor_unsigned(&header, 1) != (DW_EH_PE_datarel | DW_EH_PE_sdata4))
        return 0;
    read_in_format(&header, section_encoding);
    uintptr_t found = 0;
    for (uint64_t low = 0, high = read_in_format(&header, count_encoding); low < high;) {
        uint64_t middle = low + (high - low) / 2;
        struct cursor entry = view(target, cursor_address(&header) + middle * TABLE_ENTRY_SIZE, TABLE_ENTRY_SIZE);
        if (entry.failed)
            return 0;
        if (table + (uintptr_t)cursor_signed(&entry, 4) > address) {
            high = middle;
        } else {
            found = table + (uintptr_t)cursor_signed(&entry, 4);
            low = middle + 1;
        }
    }
    return found;
}

/* A CIE or an FDE, after its length. */
static struct cursor read_record(struct unwind_target *target, uintptr_t address) {
    struct cursor head = view(target, address, 4);
    uint64_t length = cursor_unsigned(&head, 4);
    return view(target, address + 4, length == UINT32_MAX ? 0 : length);
}

struct augmentation {
    bool has_data;
    unsigned address_encoding;
};

static bool read_common_part(struct cursor record, struct frame_description *found, struct augmentation *augmentation) {
    uint64_t id = cursor_unsigned(&record, 4), version = cursor_unsigned(&record, 1);
    const uint8_t *letter = record.at;
    while (cursor_unsigned(&record, 1))
        continue;
    if (record.failed || id != 0 || (version != 1 && version != 3) || (*letter && *letter != 'z'))
        return false;
    found->code_factor = cursor_uleb(&record);
    found->data_factor = cursor_sleb(&record);
    found->return_register = version == 1 ? cursor_unsigned(&record, 1) : cursor_uleb(&record);
    found->is_signal_frame = false;
    *augmentation = (struct augmentation){*letter == 'z', DW_EH_PE_absptr};
    struct cursor data = cursor_take(&record, augmentation->has_data ? cursor_uleb(&record) : 0);
    for (; *letter; letter++) {
        unsigned encoding =
            *letter == 'R' || *letter == 'P' || *letter == 'L' ? (unsigned)cursor_unsigned(&data, 1) : 0;
        if (*letter == 'R')
            augmentation->address_encoding = encoding;
        if (*letter == 'P')
            read_in_format(&data, encoding);
        found->is_signal_frame |= *letter == 'S';
    }
    found->common_program = record;
    return !record.failed && !data.failed;
}

bool eh_frame_find(struct unwind_target *target, uintptr_t table, uintptr_t address, struct frame_description *found) {
    uintptr_t entry = table ? search_table(target, table, address) : 0;
    if (!entry)
        return false;
    struct cursor record = read_record(target, entry);
    uint64_t distance = cursor_unsigned(&record, 4);
    struct augmentation augmentation;
    if (!distance || !read_common_part(read_record(target, entry + 4 - distance), found, &augmentation))
        return false;
    found->start = read_address(&record, augmentation.address_encoding);
    found->size = read_in_format(&record, augmentation.address_encoding);
    cursor_take(&record, augmentation.has_data ? cursor_uleb(&record) : 0);
    found->program = record;
    return !record.failed && address - found->start < found->size;
}
