// Stands between zig.exe and ntdll.dll, for the calls that Wine 8 lacks or gets wrong.

enum { SUCCESS = 0, NOT_IMPLEMENTED = (int)0xC0000002, INVALID_INFO_CLASS = (int)0xC0000003 };

__declspec(dllimport) int NtSetInformationFile(void* file, void* status, void* data, unsigned size, int kind);
__declspec(dllimport) int NtQueryInformationFile(void* file, void* status, void* data, unsigned size, int kind);
__declspec(dllimport) int NtOpenFile(void** file, unsigned access, void* name, void* status, unsigned share, unsigned options);
__declspec(dllimport) int NtClose(void* file);

// Zig locks the files of its cache against other builds, and the check runs one at a time.
int skip_lock(void) { return SUCCESS; }

// Given the answer of an older Windows, Zig renames and deletes files in the older way.
int set_information(void* file, void* status, void* data, unsigned size, int kind) {
    int result = NtSetInformationFile(file, status, data, size, kind);
    return result == NOT_IMPLEMENTED ? INVALID_INFO_CLASS : result;
}

// Wine finds no attributes for a name that is relative to an open folder, though it can open the file.
int query_attributes(void* name, void* attributes) {
    enum { READ_ATTRIBUTES = 0x80, SHARE_ALL = 7, BASIC_INFORMATION = 4, BASIC_INFORMATION_BYTES = 40 };
    void *file, *status[2];
    int result = NtOpenFile(&file, READ_ATTRIBUTES, name, status, SHARE_ALL, 0);
    if (result != SUCCESS) return result;
    result = NtQueryInformationFile(file, status, attributes, BASIC_INFORMATION_BYTES, BASIC_INFORMATION);
    NtClose(file);
    return result;
}

int DllMainCRTStartup(void) { return 1; }
