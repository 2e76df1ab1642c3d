//! A policy counts only if nobody but administrators can change it.

use std::path::Path;

use crate::error::{Error, Result};

/// Checks the file and its folder, since whoever can write to the folder can replace the file.
pub fn check(policy: &Path) -> Result<()> {
    let target = dunce::canonicalize(policy)?;
    for path in [Some(target.as_path()), target.parent(), policy.parent()].into_iter().flatten() {
        if !system::is_protected(path)? {
            return Err(Error::PolicyUnprotected {
                file: policy.into(),
                open: path.into(),
                commands: system::remedy(path),
            });
        }
    }
    Ok(())
}

#[cfg(unix)]
mod system {
    use std::os::unix::fs::MetadataExt;
    use std::path::Path;
    use std::{fs, io};

    pub fn is_protected(path: &Path) -> io::Result<bool> {
        fs::metadata(path).map(|found| found.uid() == 0 && found.mode() & 0o022 == 0)
    }

    pub fn remedy(path: &Path) -> Vec<String> {
        let path = path.display();
        vec![format!("`chown root '{path}'`"), format!("`chmod go-w '{path}'`")]
    }
}

#[cfg(windows)]
mod system {
    use std::os::windows::ffi::OsStrExt;
    use std::path::Path;
    use std::{io, ptr, slice};

    use windows_sys::Win32::Foundation::LocalFree;
    use windows_sys::Win32::Security::Authorization::{
        ConvertSecurityDescriptorToStringSecurityDescriptorW, GetNamedSecurityInfoW,
        SDDL_REVISION_1, SE_FILE_OBJECT,
    };
    use windows_sys::Win32::Security::{DACL_SECURITY_INFORMATION, OWNER_SECURITY_INFORMATION};

    pub fn is_protected(path: &Path) -> io::Result<bool> {
        let folder = crate::store::machine::folder();
        let programs = descriptor(folder.parent().unwrap_or(&folder))?;
        Ok(super::sddl::is_protected(&descriptor(path)?, &programs))
    }

    pub fn remedy(path: &Path) -> Vec<String> {
        let icacls = |words| format!("`icacls \"{}\" {words}`", path.display());
        vec![icacls("/setowner *S-1-5-32-544"), icacls("/reset")]
    }

    fn descriptor(path: &Path) -> io::Result<String> {
        let parts = OWNER_SECURITY_INFORMATION | DACL_SECURITY_INFORMATION;
        let name: Vec<u16> = path.as_os_str().encode_wide().chain([0]).collect();
        let (mut binary, mut text, mut length) = (ptr::null_mut(), ptr::null_mut(), 0);
        // SAFETY: `name` ends in a zero. Each buffer that Windows allocates is read only after its
        // call has succeeded, within the length given, and is freed once.
        unsafe {
            let status = GetNamedSecurityInfoW(
                name.as_ptr(),
                SE_FILE_OBJECT,
                parts,
                ptr::null_mut(),
                ptr::null_mut(),
                ptr::null_mut(),
                ptr::null_mut(),
                &mut binary,
            );
            if status != 0 {
                return Err(io::Error::from_raw_os_error(status.cast_signed()));
            }
            let converted = ConvertSecurityDescriptorToStringSecurityDescriptorW(
                binary,
                SDDL_REVISION_1,
                parts,
                &mut text,
                &mut length,
            );
            let outcome = match converted {
                0 => Err(io::Error::last_os_error()),
                _ => Ok(String::from_utf16_lossy(slice::from_raw_parts(text, length as usize))),
            };
            LocalFree(text.cast());
            LocalFree(binary);
            outcome.map(|text| text.split('\0').next().unwrap_or_default().to_owned())
        }
    }
}

/// Judges a Windows security descriptor in its text form, so that every OS can test the rule.
#[cfg(any(windows, test))]
mod sddl {
    /// SYSTEM, Administrators, the built-in Administrator and Domain Admins.
    const ADMINISTRATORS: [&str; 4] = ["SY", "BA", "LA", "DA"];
    /// Both stand for the owner, who is checked by name.
    const OWNER: [&str; 2] = ["CO", "OW"];
    /// Write, append, delete a child, delete, change permissions or owner, generic all and write.
    const WRITE_MASK: u32 = 0x500D_0046;
    const WRITE_CODES: [&str; 10] = ["FA", "FW", "GA", "GW", "SD", "WD", "WO", "DC", "LC", "DT"];

    /// The owner of Program Files (TrustedInstaller), whose descriptor is `programs`, is trusted too.
    pub fn is_protected(descriptor: &str, programs: &str) -> bool {
        let installer = split(programs).map(|(owner, _)| owner);
        let is_trusted = |account| ADMINISTRATORS.contains(&account) || Some(account) == installer;
        let Some((owner, list)) = split(descriptor) else { return false };
        let mut entries =
            list.split('(').skip(1).map(|entry| entry.split([';', ')']).collect::<Vec<_>>());
        is_trusted(owner)
            && !list.contains("NO_ACCESS_CONTROL")
            && entries.all(|fields| match fields[..] {
                ["A" | "XA", flags, rights, _, _, account, ..] => {
                    let only_for_children = has_code(flags, &["IO"]);
                    only_for_children
                        || is_trusted(account)
                        || OWNER.contains(&account)
                        || !can_write(rights)
                }
                _ => true,
            })
    }

    fn split(descriptor: &str) -> Option<(&str, &str)> {
        descriptor.strip_prefix("O:")?.split_once("D:")
    }

    fn can_write(rights: &str) -> bool {
        match rights.strip_prefix("0x") {
            Some(mask) => u32::from_str_radix(mask, 16).unwrap_or(u32::MAX) & WRITE_MASK != 0,
            None => has_code(rights, &WRITE_CODES),
        }
    }

    fn has_code(text: &str, codes: &[&str]) -> bool {
        text.as_bytes().chunks(2).any(|pair| codes.iter().any(|code| code.as_bytes() == pair))
    }

    #[test]
    fn only_administrators_may_own_or_write() {
        let programs = "O:S-1-5-80-1D:PAI(A;;FA;;;S-1-5-80-1)";
        let inherited = "D:AI(A;ID;FA;;;S-1-5-80-1)(A;ID;FA;;;SY)(A;ID;FA;;;BA)(A;ID;0x1200a9;;;BU)\
                         (A;OICIIOID;GA;;;CO)(A;OICIIOID;GXGR;;;BU)(D;;FA;;;WD)";
        assert!(is_protected(&format!("O:BA{inherited}"), programs));
        for open in [
            format!("O:S-1-5-21-1-1001{inherited}"),
            format!("O:SY{inherited}(A;CI;DCLCRPCR;;;BU)"),
            format!("O:SY{inherited}(A;;0x1301bf;;;AU)"),
            "O:SYD:NO_ACCESS_CONTROL".to_owned(),
            "O:SY".to_owned(),
        ] {
            assert!(!is_protected(&open, programs), "{open}");
        }
    }
}
