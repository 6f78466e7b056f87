
using namespace System.Management.Automation
using namespace System.Management.Automation.Language

Register-ArgumentCompleter -Native -CommandName 'skilter' -ScriptBlock {
    param($wordToComplete, $commandAst, $cursorPosition)

    $commandElements = $commandAst.CommandElements
    $command = @(
        'skilter'
        for ($i = 1; $i -lt $commandElements.Count; $i++) {
            $element = $commandElements[$i]
            if ($element -isnot [StringConstantExpressionAst] -or
                $element.StringConstantType -ne [StringConstantType]::BareWord -or
                $element.Value.StartsWith('-') -or
                $element.Value -eq $wordToComplete) {
                break
        }
        $element.Value
    }) -join ';'

    $completions = @(switch ($command) {
        'skilter' {
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Print errors and data only')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Print errors and data only')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Print more, such as findings of the level info')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Print more, such as findings of the level info')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('-V', '-V ', [CompletionResultType]::ParameterName, 'Print version')
            [CompletionResult]::new('--version', '--version', [CompletionResultType]::ParameterName, 'Print version')
            [CompletionResult]::new('new', 'new', [CompletionResultType]::ParameterValue, 'Start a skill')
            [CompletionResult]::new('lint', 'lint', [CompletionResultType]::ParameterValue, 'Check skills for faults, and fix what can be fixed')
            [CompletionResult]::new('rules', 'rules', [CompletionResultType]::ParameterValue, 'List the lint rules, or explain one')
            [CompletionResult]::new('manifest', 'manifest', [CompletionResultType]::ParameterValue, 'Print each skill''s files and digests')
            [CompletionResult]::new('pack', 'pack', [CompletionResultType]::ParameterValue, 'Lint skills and store each as an immutable, reproducible zip')
            [CompletionResult]::new('list', 'list', [CompletionResultType]::ParameterValue, 'List skills, or the stored versions of one')
            [CompletionResult]::new('diff', 'diff', [CompletionResultType]::ParameterValue, 'Show how two sources differ; exits 1 if they do')
            [CompletionResult]::new('verify', 'verify', [CompletionResultType]::ParameterValue, 'Check snapshots and synced skills offline, or any source against a manifest')
            [CompletionResult]::new('push', 'push', [CompletionResultType]::ParameterValue, 'Lint skills and publish them to a host, a static site or a registry')
            [CompletionResult]::new('serve', 'serve', [CompletionResultType]::ParameterValue, 'Serve skills to agents over MCP')
            [CompletionResult]::new('catalog', 'catalog', [CompletionResultType]::ParameterValue, 'Print the list of skills for an agent''s prompt')
            [CompletionResult]::new('sync', 'sync', [CompletionResultType]::ParameterValue, 'Install skills from a remote, verified and pinned in skilter.lock')
            [CompletionResult]::new('login', 'login', [CompletionResultType]::ParameterValue, 'Log in to an MCP server with OAuth, through the browser')
            [CompletionResult]::new('logout', 'logout', [CompletionResultType]::ParameterValue, 'Forget the tokens of a login')
            [CompletionResult]::new('lsp', 'lsp', [CompletionResultType]::ParameterValue, 'Run the language server, for an editor')
            [CompletionResult]::new('man', 'man', [CompletionResultType]::ParameterValue, 'Write the man pages: skilter.1, and one for each command')
            [CompletionResult]::new('completions', 'completions', [CompletionResultType]::ParameterValue, 'Print a shell''s completion script')
            [CompletionResult]::new('help', 'help', [CompletionResultType]::ParameterValue, 'Print this message or the help of the given subcommand(s)')
            break
        }
        'skilter;new' {
            [CompletionResult]::new('--dir', '--dir', [CompletionResultType]::ParameterName, 'Where to make the skill''s folder')
            [CompletionResult]::new('--description', '--description', [CompletionResultType]::ParameterName, 'What the skill does, and when an agent should use it')
            [CompletionResult]::new('--with', '--with', [CompletionResultType]::ParameterName, 'Also make these folders, each with a file to start from')
            [CompletionResult]::new('--format', '--format', [CompletionResultType]::ParameterName, 'How to print the files')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Print errors and data only')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Print errors and data only')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Print more, such as findings of the level info')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Print more, such as findings of the level info')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'skilter;lint' {
            [CompletionResult]::new('--target', '--target', [CompletionResultType]::ParameterName, 'Agents and hosts in which the skills must work; `skilter rules --targets` lists them')
            [CompletionResult]::new('--select', '--select', [CompletionResultType]::ParameterName, 'Run only these rules or groups')
            [CompletionResult]::new('--ignore', '--ignore', [CompletionResultType]::ParameterName, 'Skip these rules or groups')
            [CompletionResult]::new('--since', '--since', [CompletionResultType]::ParameterName, 'As --staged, for all that was committed or staged since the branch left REF')
            [CompletionResult]::new('--baseline', '--baseline', [CompletionResultType]::ParameterName, 'Hide the findings that this file accepts')
            [CompletionResult]::new('--write-baseline', '--write-baseline', [CompletionResultType]::ParameterName, 'Accept the present findings, and record them in this file')
            [CompletionResult]::new('--format', '--format', [CompletionResultType]::ParameterName, 'How to print the findings')
            [CompletionResult]::new('--skill', '--skill', [CompletionResultType]::ParameterName, 'Only the skill of this name (repeatable)')
            [CompletionResult]::new('--store', '--store', [CompletionResultType]::ParameterName, 'The store of snapshots [default: .skilter/store in the project]')
            [CompletionResult]::new('--header', '--header', [CompletionResultType]::ParameterName, 'A header for an MCP server that is named here (repeatable)')
            [CompletionResult]::new('--protocol', '--protocol', [CompletionResultType]::ParameterName, 'The MCP revision to speak [default: the newest that the server knows]')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour')
            [CompletionResult]::new('--fix', '--fix', [CompletionResultType]::ParameterName, 'Apply the fixes that are certainly right')
            [CompletionResult]::new('--unsafe-fixes', '--unsafe-fixes', [CompletionResultType]::ParameterName, 'Apply those that need a look as well, such as renaming')
            [CompletionResult]::new('--diff', '--diff', [CompletionResultType]::ParameterName, 'Print the fixes as a diff and change nothing; exits 1 if there are any')
            [CompletionResult]::new('--strict', '--strict', [CompletionResultType]::ParameterName, 'Fail on warnings too')
            [CompletionResult]::new('--staged', '--staged', [CompletionResultType]::ParameterName, 'Lint the skills that the next commit touches, as it will hold them')
            [CompletionResult]::new('--pre-commit', '--pre-commit', [CompletionResultType]::ParameterName, 'For the pre-commit framework: lint the skills that hold the named files or lost one')
            [CompletionResult]::new('--watch', '--watch', [CompletionResultType]::ParameterName, 'Lint again whenever a file changes')
            [CompletionResult]::new('--trust', '--trust', [CompletionResultType]::ParameterName, 'Consent to the commands and credentials that the project''s files name')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Print errors and data only')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Print errors and data only')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Print more, such as findings of the level info')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Print more, such as findings of the level info')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'skilter;rules' {
            [CompletionResult]::new('--format', '--format', [CompletionResultType]::ParameterName, 'How to print them')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour')
            [CompletionResult]::new('--targets', '--targets', [CompletionResultType]::ParameterName, 'List the agents and hosts that --target takes')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Print errors and data only')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Print errors and data only')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Print more, such as findings of the level info')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Print more, such as findings of the level info')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'skilter;manifest' {
            [CompletionResult]::new('--format', '--format', [CompletionResultType]::ParameterName, 'How to print the manifest')
            [CompletionResult]::new('--skill', '--skill', [CompletionResultType]::ParameterName, 'Only the skill of this name (repeatable)')
            [CompletionResult]::new('--store', '--store', [CompletionResultType]::ParameterName, 'The store of snapshots [default: .skilter/store in the project]')
            [CompletionResult]::new('--header', '--header', [CompletionResultType]::ParameterName, 'A header for an MCP server that is named here (repeatable)')
            [CompletionResult]::new('--protocol', '--protocol', [CompletionResultType]::ParameterName, 'The MCP revision to speak [default: the newest that the server knows]')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour')
            [CompletionResult]::new('--trust', '--trust', [CompletionResultType]::ParameterName, 'Consent to the commands and credentials that the project''s files name')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Print errors and data only')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Print errors and data only')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Print more, such as findings of the level info')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Print more, such as findings of the level info')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'skilter;pack' {
            [CompletionResult]::new('--version', '--version', [CompletionResultType]::ParameterName, 'The version [default: metadata.version, else the start of the digest]')
            [CompletionResult]::new('--target', '--target', [CompletionResultType]::ParameterName, 'Also refuse what these agents or hosts would refuse')
            [CompletionResult]::new('--format', '--format', [CompletionResultType]::ParameterName, 'How to print the snapshots')
            [CompletionResult]::new('--skill', '--skill', [CompletionResultType]::ParameterName, 'Only the skill of this name (repeatable)')
            [CompletionResult]::new('--store', '--store', [CompletionResultType]::ParameterName, 'The store of snapshots [default: .skilter/store in the project]')
            [CompletionResult]::new('--header', '--header', [CompletionResultType]::ParameterName, 'A header for an MCP server that is named here (repeatable)')
            [CompletionResult]::new('--protocol', '--protocol', [CompletionResultType]::ParameterName, 'The MCP revision to speak [default: the newest that the server knows]')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour')
            [CompletionResult]::new('--trust', '--trust', [CompletionResultType]::ParameterName, 'Consent to the commands and credentials that the project''s files name')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Print errors and data only')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Print errors and data only')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Print more, such as findings of the level info')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Print more, such as findings of the level info')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'skilter;list' {
            [CompletionResult]::new('--format', '--format', [CompletionResultType]::ParameterName, 'How to print the list')
            [CompletionResult]::new('--skill', '--skill', [CompletionResultType]::ParameterName, 'Only the skill of this name (repeatable)')
            [CompletionResult]::new('--store', '--store', [CompletionResultType]::ParameterName, 'The store of snapshots [default: .skilter/store in the project]')
            [CompletionResult]::new('--header', '--header', [CompletionResultType]::ParameterName, 'A header for an MCP server that is named here (repeatable)')
            [CompletionResult]::new('--protocol', '--protocol', [CompletionResultType]::ParameterName, 'The MCP revision to speak [default: the newest that the server knows]')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour')
            [CompletionResult]::new('--trust', '--trust', [CompletionResultType]::ParameterName, 'Consent to the commands and credentials that the project''s files name')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Print errors and data only')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Print errors and data only')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Print more, such as findings of the level info')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Print more, such as findings of the level info')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'skilter;diff' {
            [CompletionResult]::new('--format', '--format', [CompletionResultType]::ParameterName, 'How to print the differences')
            [CompletionResult]::new('--skill', '--skill', [CompletionResultType]::ParameterName, 'Only the skill of this name (repeatable)')
            [CompletionResult]::new('--store', '--store', [CompletionResultType]::ParameterName, 'The store of snapshots [default: .skilter/store in the project]')
            [CompletionResult]::new('--header', '--header', [CompletionResultType]::ParameterName, 'A header for an MCP server that is named here (repeatable)')
            [CompletionResult]::new('--protocol', '--protocol', [CompletionResultType]::ParameterName, 'The MCP revision to speak [default: the newest that the server knows]')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour')
            [CompletionResult]::new('--trust', '--trust', [CompletionResultType]::ParameterName, 'Consent to the commands and credentials that the project''s files name')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Print errors and data only')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Print errors and data only')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Print more, such as findings of the level info')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Print more, such as findings of the level info')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'skilter;verify' {
            [CompletionResult]::new('--manifest', '--manifest', [CompletionResultType]::ParameterName, 'Check the sources against this output of `skilter manifest`')
            [CompletionResult]::new('--format', '--format', [CompletionResultType]::ParameterName, 'How to print the results')
            [CompletionResult]::new('--skill', '--skill', [CompletionResultType]::ParameterName, 'Only the skill of this name (repeatable)')
            [CompletionResult]::new('--store', '--store', [CompletionResultType]::ParameterName, 'The store of snapshots [default: .skilter/store in the project]')
            [CompletionResult]::new('--header', '--header', [CompletionResultType]::ParameterName, 'A header for an MCP server that is named here (repeatable)')
            [CompletionResult]::new('--protocol', '--protocol', [CompletionResultType]::ParameterName, 'The MCP revision to speak [default: the newest that the server knows]')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour')
            [CompletionResult]::new('--allow-empty', '--allow-empty', [CompletionResultType]::ParameterName, 'Pass where there is no snapshot or synced skill yet, as a hook should')
            [CompletionResult]::new('--trust', '--trust', [CompletionResultType]::ParameterName, 'Consent to the commands and credentials that the project''s files name')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Print errors and data only')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Print errors and data only')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Print more, such as findings of the level info')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Print more, such as findings of the level info')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'skilter;push' {
            [CompletionResult]::new('--server', '--server', [CompletionResultType]::ParameterName, 'Offer the pushed skills on this HasMCP server')
            [CompletionResult]::new('--id', '--id', [CompletionResultType]::ParameterName, 'Push one skill to this id, where its name is ambiguous or not listed')
            [CompletionResult]::new('--format', '--format', [CompletionResultType]::ParameterName, 'How to print the plan or its outcome')
            [CompletionResult]::new('--skill', '--skill', [CompletionResultType]::ParameterName, 'Only the skill of this name (repeatable)')
            [CompletionResult]::new('--store', '--store', [CompletionResultType]::ParameterName, 'The store of snapshots [default: .skilter/store in the project]')
            [CompletionResult]::new('--header', '--header', [CompletionResultType]::ParameterName, 'A header for an MCP server that is named here (repeatable)')
            [CompletionResult]::new('--protocol', '--protocol', [CompletionResultType]::ParameterName, 'The MCP revision to speak [default: the newest that the server knows]')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour')
            [CompletionResult]::new('--dry-run', '--dry-run', [CompletionResultType]::ParameterName, 'Print the plan and change nothing')
            [CompletionResult]::new('--force', '--force', [CompletionResultType]::ParameterName, 'Also replace content that this project has not seen')
            [CompletionResult]::new('--prune', '--prune', [CompletionResultType]::ParameterName, 'Delete this project''s skills whose folder is gone from a SOURCE')
            [CompletionResult]::new('--trust', '--trust', [CompletionResultType]::ParameterName, 'Consent to the commands and credentials that the project''s files name')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Print errors and data only')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Print errors and data only')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Print more, such as findings of the level info')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Print more, such as findings of the level info')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'skilter;serve' {
            [CompletionResult]::new('--http', '--http', [CompletionResultType]::ParameterName, 'Listen for HTTP on HOST:PORT, or on a PORT of loopback, instead of using stdio')
            [CompletionResult]::new('--allow-host', '--allow-host', [CompletionResultType]::ParameterName, 'Accept requests for this host name, as behind a proxy (repeatable)')
            [CompletionResult]::new('--allow-origin', '--allow-origin', [CompletionResultType]::ParameterName, 'Accept requests from this origin, such as https://example.com:443 (repeatable)')
            [CompletionResult]::new('--skill', '--skill', [CompletionResultType]::ParameterName, 'Only the skill of this name (repeatable)')
            [CompletionResult]::new('--store', '--store', [CompletionResultType]::ParameterName, 'The store of snapshots [default: .skilter/store in the project]')
            [CompletionResult]::new('--header', '--header', [CompletionResultType]::ParameterName, 'A header for an MCP server that is named here (repeatable)')
            [CompletionResult]::new('--protocol', '--protocol', [CompletionResultType]::ParameterName, 'The MCP revision to speak [default: the newest that the server knows]')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour')
            [CompletionResult]::new('--dynamic', '--dynamic', [CompletionResultType]::ParameterName, 'Read folders again at each request, and publish no digests')
            [CompletionResult]::new('--no-tools', '--no-tools', [CompletionResultType]::ParameterName, 'Leave out list_skills, load_skill and load_skill_resource')
            [CompletionResult]::new('--writable', '--writable', [CompletionResultType]::ParameterName, 'Let clients add and replace skills, with create_skill')
            [CompletionResult]::new('--allow-scripts', '--allow-scripts', [CompletionResultType]::ParameterName, 'Let clients run local skills'' scripts as you, with execute_skill_script')
            [CompletionResult]::new('--public', '--public', [CompletionResultType]::ParameterName, 'Listen off loopback without a token, so that anyone can read the skills')
            [CompletionResult]::new('--trust', '--trust', [CompletionResultType]::ParameterName, 'Consent to the commands and credentials that the project''s files name')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Print errors and data only')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Print errors and data only')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Print more, such as findings of the level info')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Print more, such as findings of the level info')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'skilter;catalog' {
            [CompletionResult]::new('--format', '--format', [CompletionResultType]::ParameterName, 'How to write the catalog')
            [CompletionResult]::new('--inject', '--inject', [CompletionResultType]::ParameterName, 'Keep the catalog in a marked block of this file, with paths relative to it')
            [CompletionResult]::new('--skill', '--skill', [CompletionResultType]::ParameterName, 'Only the skill of this name (repeatable)')
            [CompletionResult]::new('--store', '--store', [CompletionResultType]::ParameterName, 'The store of snapshots [default: .skilter/store in the project]')
            [CompletionResult]::new('--header', '--header', [CompletionResultType]::ParameterName, 'A header for an MCP server that is named here (repeatable)')
            [CompletionResult]::new('--protocol', '--protocol', [CompletionResultType]::ParameterName, 'The MCP revision to speak [default: the newest that the server knows]')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour')
            [CompletionResult]::new('--check', '--check', [CompletionResultType]::ParameterName, 'Change nothing, and exit 1 if the block is out of date')
            [CompletionResult]::new('--trust', '--trust', [CompletionResultType]::ParameterName, 'Consent to the commands and credentials that the project''s files name')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Print errors and data only')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Print errors and data only')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Print more, such as findings of the level info')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Print more, such as findings of the level info')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'skilter;sync' {
            [CompletionResult]::new('--skill', '--skill', [CompletionResultType]::ParameterName, 'The same as NAME, and needs no REMOTE for a skill in the lock (repeatable)')
            [CompletionResult]::new('--into', '--into', [CompletionResultType]::ParameterName, 'Install as DIR/NAME [default: under .skilter/remote, where no agent looks]')
            [CompletionResult]::new('--agent', '--agent', [CompletionResultType]::ParameterName, 'Install into this agent''s folder in the project')
            [CompletionResult]::new('--remove', '--remove', [CompletionResultType]::ParameterName, 'Remove this synced skill and its pin, by name or folder (repeatable)')
            [CompletionResult]::new('--format', '--format', [CompletionResultType]::ParameterName, 'How to print the outcome')
            [CompletionResult]::new('--header', '--header', [CompletionResultType]::ParameterName, 'A header for an MCP server that is named here (repeatable)')
            [CompletionResult]::new('--protocol', '--protocol', [CompletionResultType]::ParameterName, 'The MCP revision to speak [default: the newest that the server knows]')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour')
            [CompletionResult]::new('--all', '--all', [CompletionResultType]::ParameterName, 'Every skill that the remote lists')
            [CompletionResult]::new('-y', '-y', [CompletionResultType]::ParameterName, 'Approve what is installed for an agent, without asking')
            [CompletionResult]::new('--yes', '--yes', [CompletionResultType]::ParameterName, 'Approve what is installed for an agent, without asking')
            [CompletionResult]::new('--update', '--update', [CompletionResultType]::ParameterName, 'Show what changed upstream, and move the pins')
            [CompletionResult]::new('--check', '--check', [CompletionResultType]::ParameterName, 'Change nothing, and exit 1 if the files or the remote differ from the lock')
            [CompletionResult]::new('--prune', '--prune', [CompletionResultType]::ParameterName, 'Remove the skills that their remote confirms gone')
            [CompletionResult]::new('--force', '--force', [CompletionResultType]::ParameterName, 'Discard local changes to synced skills')
            [CompletionResult]::new('--dry-run', '--dry-run', [CompletionResultType]::ParameterName, 'Show what would be done')
            [CompletionResult]::new('--allow-dynamic', '--allow-dynamic', [CompletionResultType]::ParameterName, 'Accept a skill that has no digests, and pin the bytes that arrive')
            [CompletionResult]::new('--allow-unsafe', '--allow-unsafe', [CompletionResultType]::ParameterName, 'Accept a skill with safety errors')
            [CompletionResult]::new('--trust', '--trust', [CompletionResultType]::ParameterName, 'Consent to the commands and credentials that the project''s files name')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Print errors and data only')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Print errors and data only')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Print more, such as findings of the level info')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Print more, such as findings of the level info')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'skilter;login' {
            [CompletionResult]::new('--scope', '--scope', [CompletionResultType]::ParameterName, 'Ask for this scope too (repeatable)')
            [CompletionResult]::new('--client-id', '--client-id', [CompletionResultType]::ParameterName, 'A client registered beforehand; its secret, if any, is read from SKILTER_CLIENT_SECRET')
            [CompletionResult]::new('--client-metadata-url', '--client-metadata-url', [CompletionResultType]::ParameterName, 'A client metadata document, for an issuer that takes one in place of registration')
            [CompletionResult]::new('--port', '--port', [CompletionResultType]::ParameterName, 'The port of the redirect to http://127.0.0.1:PORT/callback [default: a free one]')
            [CompletionResult]::new('--header', '--header', [CompletionResultType]::ParameterName, 'A header for an MCP server that is named here (repeatable)')
            [CompletionResult]::new('--protocol', '--protocol', [CompletionResultType]::ParameterName, 'The MCP revision to speak [default: the newest that the server knows]')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour')
            [CompletionResult]::new('--no-browser', '--no-browser', [CompletionResultType]::ParameterName, 'Only print the address to visit')
            [CompletionResult]::new('--allow-private-network', '--allow-private-network', [CompletionResultType]::ParameterName, 'Accept an issuer on a private network')
            [CompletionResult]::new('--trust', '--trust', [CompletionResultType]::ParameterName, 'Consent to the commands and credentials that the project''s files name')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Print errors and data only')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Print errors and data only')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Print more, such as findings of the level info')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Print more, such as findings of the level info')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'skilter;logout' {
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Print errors and data only')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Print errors and data only')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Print more, such as findings of the level info')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Print more, such as findings of the level info')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'skilter;lsp' {
            [CompletionResult]::new('--target', '--target', [CompletionResultType]::ParameterName, 'Agents or hosts in which the skills must work, beside those in skilter.toml')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour')
            [CompletionResult]::new('--stdio', '--stdio', [CompletionResultType]::ParameterName, 'Some clients add this. There is no other transport')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Print errors and data only')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Print errors and data only')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Print more, such as findings of the level info')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Print more, such as findings of the level info')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'skilter;man' {
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Print errors and data only')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Print errors and data only')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Print more, such as findings of the level info')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Print more, such as findings of the level info')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'skilter;completions' {
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Print errors and data only')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Print errors and data only')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Print more, such as findings of the level info')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Print more, such as findings of the level info')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'skilter;help' {
            [CompletionResult]::new('new', 'new', [CompletionResultType]::ParameterValue, 'Start a skill')
            [CompletionResult]::new('lint', 'lint', [CompletionResultType]::ParameterValue, 'Check skills for faults, and fix what can be fixed')
            [CompletionResult]::new('rules', 'rules', [CompletionResultType]::ParameterValue, 'List the lint rules, or explain one')
            [CompletionResult]::new('manifest', 'manifest', [CompletionResultType]::ParameterValue, 'Print each skill''s files and digests')
            [CompletionResult]::new('pack', 'pack', [CompletionResultType]::ParameterValue, 'Lint skills and store each as an immutable, reproducible zip')
            [CompletionResult]::new('list', 'list', [CompletionResultType]::ParameterValue, 'List skills, or the stored versions of one')
            [CompletionResult]::new('diff', 'diff', [CompletionResultType]::ParameterValue, 'Show how two sources differ; exits 1 if they do')
            [CompletionResult]::new('verify', 'verify', [CompletionResultType]::ParameterValue, 'Check snapshots and synced skills offline, or any source against a manifest')
            [CompletionResult]::new('push', 'push', [CompletionResultType]::ParameterValue, 'Lint skills and publish them to a host, a static site or a registry')
            [CompletionResult]::new('serve', 'serve', [CompletionResultType]::ParameterValue, 'Serve skills to agents over MCP')
            [CompletionResult]::new('catalog', 'catalog', [CompletionResultType]::ParameterValue, 'Print the list of skills for an agent''s prompt')
            [CompletionResult]::new('sync', 'sync', [CompletionResultType]::ParameterValue, 'Install skills from a remote, verified and pinned in skilter.lock')
            [CompletionResult]::new('login', 'login', [CompletionResultType]::ParameterValue, 'Log in to an MCP server with OAuth, through the browser')
            [CompletionResult]::new('logout', 'logout', [CompletionResultType]::ParameterValue, 'Forget the tokens of a login')
            [CompletionResult]::new('lsp', 'lsp', [CompletionResultType]::ParameterValue, 'Run the language server, for an editor')
            [CompletionResult]::new('man', 'man', [CompletionResultType]::ParameterValue, 'Write the man pages: skilter.1, and one for each command')
            [CompletionResult]::new('completions', 'completions', [CompletionResultType]::ParameterValue, 'Print a shell''s completion script')
            [CompletionResult]::new('help', 'help', [CompletionResultType]::ParameterValue, 'Print this message or the help of the given subcommand(s)')
            break
        }
        'skilter;help;new' {
            break
        }
        'skilter;help;lint' {
            break
        }
        'skilter;help;rules' {
            break
        }
        'skilter;help;manifest' {
            break
        }
        'skilter;help;pack' {
            break
        }
        'skilter;help;list' {
            break
        }
        'skilter;help;diff' {
            break
        }
        'skilter;help;verify' {
            break
        }
        'skilter;help;push' {
            break
        }
        'skilter;help;serve' {
            break
        }
        'skilter;help;catalog' {
            break
        }
        'skilter;help;sync' {
            break
        }
        'skilter;help;login' {
            break
        }
        'skilter;help;logout' {
            break
        }
        'skilter;help;lsp' {
            break
        }
        'skilter;help;man' {
            break
        }
        'skilter;help;completions' {
            break
        }
        'skilter;help;help' {
            break
        }
    })

    $completions.Where{ $_.CompletionText -like "$wordToComplete*" } |
        Sort-Object -Property ListItemText
}
