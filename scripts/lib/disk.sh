# shellcheck shell=bash
# How does a test get a disk that it may fill?

# Exports VIGIE_TEST_SMALL_DISK. Call unmount_small_disk on exit.
mount_small_disk() {
    local folder
    folder=$(mktemp -d /tmp/vigie-disk.XXXXXX)
    if ! as_root mount -t tmpfs -o size=128m,mode=1777 tmpfs "$folder"; then
        rmdir "$folder"
        say "No file system can be mounted here, so the test of a full disk is skipped."
        return 1
    fi
    export VIGIE_TEST_SMALL_DISK=$folder
}

unmount_small_disk() {
    [[ -n ${VIGIE_TEST_SMALL_DISK:-} ]] || return 0
    as_root umount --lazy "$VIGIE_TEST_SMALL_DISK" && rmdir "$VIGIE_TEST_SMALL_DISK"
}
