# For deploy/package, which defines `version` and `tree`. The package needs nothing, not even a
# shell, and its payload is gzip because CentOS 7 reads no zstd.
%global _binary_payload w6.gzdio
%global _build_id_links none
%global __os_install_post %{nil}

Name: logmill
Version: %{version}
Release: 1
Summary: Exact answers from raw web logs, on one machine or a few
License: See /usr/share/doc/logmill
AutoReqProv: no

%description
The logmill client, its master and its worker, as one static program.

%install
cp -a %{tree}/. %{buildroot}

%post -p <lua>
if posix.access("/bin/sh", "x") then os.execute("/usr/share/logmill/set-up") end

%preun -p <lua>
if tonumber(arg[2]) == 0 and posix.access("/run/systemd/system") then
  os.execute("systemctl stop logmill-worker logmill-master; systemctl disable logmill-worker logmill-master")
end

%files
%defattr(-,root,root)
%dir /etc/logmill
%config(noreplace) /etc/logmill/*.toml
/usr/bin/*
/usr/lib/systemd/system/*
/usr/share/bash-completion/completions/*
/usr/share/doc/logmill
/usr/share/logmill
/usr/share/man/man1/*
