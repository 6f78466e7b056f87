# Print an optspec for argparse to handle cmd's options that are independent of any subcommand.
function __fish_skilter_global_optspecs
    string join \n q/quiet v/verbose color= h/help V/version
end

function __fish_skilter_needs_command
    # Figure out if the current invocation already has a command.
    set -l cmd (commandline -opc)
    set -e cmd[1]
    argparse -s (__fish_skilter_global_optspecs) -- $cmd 2>/dev/null
    or return
    if set -q argv[1]
        # Also print the command, so this can be used to figure out what it is.
        echo $argv[1]
        return 1
    end
    return 0
end

function __fish_skilter_using_subcommand
    set -l cmd (__fish_skilter_needs_command)
    test -z "$cmd"
    and return 1
    contains -- $cmd[1] $argv
end

complete -c skilter -n "__fish_skilter_needs_command" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c skilter -n "__fish_skilter_needs_command" -s q -l quiet -d 'Print errors and data only'
complete -c skilter -n "__fish_skilter_needs_command" -s v -l verbose -d 'Print more, such as findings of the level info'
complete -c skilter -n "__fish_skilter_needs_command" -s h -l help -d 'Print help'
complete -c skilter -n "__fish_skilter_needs_command" -s V -l version -d 'Print version'
complete -c skilter -n "__fish_skilter_needs_command" -f -a "new" -d 'Start a skill'
complete -c skilter -n "__fish_skilter_needs_command" -f -a "lint" -d 'Check skills for faults, and fix what can be fixed'
complete -c skilter -n "__fish_skilter_needs_command" -f -a "rules" -d 'List the lint rules, or explain one'
complete -c skilter -n "__fish_skilter_needs_command" -f -a "manifest" -d 'Print each skill\'s files and digests'
complete -c skilter -n "__fish_skilter_needs_command" -f -a "pack" -d 'Lint skills and store each as an immutable, reproducible zip'
complete -c skilter -n "__fish_skilter_needs_command" -f -a "list" -d 'List skills, or the stored versions of one'
complete -c skilter -n "__fish_skilter_needs_command" -f -a "diff" -d 'Show how two sources differ; exits 1 if they do'
complete -c skilter -n "__fish_skilter_needs_command" -f -a "verify" -d 'Check snapshots and synced skills offline, or any source against a manifest'
complete -c skilter -n "__fish_skilter_needs_command" -f -a "push" -d 'Lint skills and publish them to a host, a static site or a registry'
complete -c skilter -n "__fish_skilter_needs_command" -f -a "serve" -d 'Serve skills to agents over MCP'
complete -c skilter -n "__fish_skilter_needs_command" -f -a "catalog" -d 'Print the list of skills for an agent\'s prompt'
complete -c skilter -n "__fish_skilter_needs_command" -f -a "sync" -d 'Install skills from a remote, verified and pinned in skilter.lock'
complete -c skilter -n "__fish_skilter_needs_command" -f -a "login" -d 'Log in to an MCP server with OAuth, through the browser'
complete -c skilter -n "__fish_skilter_needs_command" -f -a "logout" -d 'Forget the tokens of a login'
complete -c skilter -n "__fish_skilter_needs_command" -f -a "lsp" -d 'Run the language server, for an editor'
complete -c skilter -n "__fish_skilter_needs_command" -f -a "man" -d 'Write the man pages: skilter.1, and one for each command'
complete -c skilter -n "__fish_skilter_needs_command" -f -a "completions" -d 'Print a shell\'s completion script'
complete -c skilter -n "__fish_skilter_needs_command" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c skilter -n "__fish_skilter_using_subcommand new" -l dir -d 'Where to make the skill\'s folder' -r -f -a "(__fish_complete_directories)"
complete -c skilter -n "__fish_skilter_using_subcommand new" -l description -d 'What the skill does, and when an agent should use it' -r
complete -c skilter -n "__fish_skilter_using_subcommand new" -l with -d 'Also make these folders, each with a file to start from' -r -f -a "scripts\t'Code for the agent to run'
references\t'Pages for the agent to read when it needs them'
assets\t'Templates and data'"
complete -c skilter -n "__fish_skilter_using_subcommand new" -l format -d 'How to print the files' -r -f -a "human\t''
json\t''"
complete -c skilter -n "__fish_skilter_using_subcommand new" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c skilter -n "__fish_skilter_using_subcommand new" -s q -l quiet -d 'Print errors and data only'
complete -c skilter -n "__fish_skilter_using_subcommand new" -s v -l verbose -d 'Print more, such as findings of the level info'
complete -c skilter -n "__fish_skilter_using_subcommand new" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c skilter -n "__fish_skilter_using_subcommand lint" -l target -d 'Agents and hosts in which the skills must work; `skilter rules --targets` lists them' -r
complete -c skilter -n "__fish_skilter_using_subcommand lint" -l select -d 'Run only these rules or groups' -r
complete -c skilter -n "__fish_skilter_using_subcommand lint" -l ignore -d 'Skip these rules or groups' -r
complete -c skilter -n "__fish_skilter_using_subcommand lint" -l since -d 'As --staged, for all that was committed or staged since the branch left REF' -r
complete -c skilter -n "__fish_skilter_using_subcommand lint" -l baseline -d 'Hide the findings that this file accepts' -r -F
complete -c skilter -n "__fish_skilter_using_subcommand lint" -l write-baseline -d 'Accept the present findings, and record them in this file' -r -F
complete -c skilter -n "__fish_skilter_using_subcommand lint" -l format -d 'How to print the findings' -r -f -a "human\t''
concise\t''
json\t''
sarif\t''
github\t''
gitlab\t''"
complete -c skilter -n "__fish_skilter_using_subcommand lint" -l skill -d 'Only the skill of this name (repeatable)' -r
complete -c skilter -n "__fish_skilter_using_subcommand lint" -l store -d 'The store of snapshots [default: .skilter/store in the project]' -r -f -a "(__fish_complete_directories)"
complete -c skilter -n "__fish_skilter_using_subcommand lint" -l header -d 'A header for an MCP server that is named here (repeatable)' -r
complete -c skilter -n "__fish_skilter_using_subcommand lint" -l protocol -d 'The MCP revision to speak [default: the newest that the server knows]' -r
complete -c skilter -n "__fish_skilter_using_subcommand lint" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c skilter -n "__fish_skilter_using_subcommand lint" -l fix -d 'Apply the fixes that are certainly right'
complete -c skilter -n "__fish_skilter_using_subcommand lint" -l unsafe-fixes -d 'Apply those that need a look as well, such as renaming'
complete -c skilter -n "__fish_skilter_using_subcommand lint" -l diff -d 'Print the fixes as a diff and change nothing; exits 1 if there are any'
complete -c skilter -n "__fish_skilter_using_subcommand lint" -l strict -d 'Fail on warnings too'
complete -c skilter -n "__fish_skilter_using_subcommand lint" -l staged -d 'Lint the skills that the next commit touches, as it will hold them'
complete -c skilter -n "__fish_skilter_using_subcommand lint" -l pre-commit -d 'For the pre-commit framework: lint the skills that hold the named files or lost one'
complete -c skilter -n "__fish_skilter_using_subcommand lint" -l watch -d 'Lint again whenever a file changes'
complete -c skilter -n "__fish_skilter_using_subcommand lint" -l trust -d 'Consent to the commands and credentials that the project\'s files name'
complete -c skilter -n "__fish_skilter_using_subcommand lint" -s q -l quiet -d 'Print errors and data only'
complete -c skilter -n "__fish_skilter_using_subcommand lint" -s v -l verbose -d 'Print more, such as findings of the level info'
complete -c skilter -n "__fish_skilter_using_subcommand lint" -s h -l help -d 'Print help'
complete -c skilter -n "__fish_skilter_using_subcommand rules" -l format -d 'How to print them' -r -f -a "human\t''
json\t''
markdown\t''"
complete -c skilter -n "__fish_skilter_using_subcommand rules" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c skilter -n "__fish_skilter_using_subcommand rules" -l targets -d 'List the agents and hosts that --target takes'
complete -c skilter -n "__fish_skilter_using_subcommand rules" -s q -l quiet -d 'Print errors and data only'
complete -c skilter -n "__fish_skilter_using_subcommand rules" -s v -l verbose -d 'Print more, such as findings of the level info'
complete -c skilter -n "__fish_skilter_using_subcommand rules" -s h -l help -d 'Print help'
complete -c skilter -n "__fish_skilter_using_subcommand manifest" -l format -d 'How to print the manifest' -r -f -a "json\t'What `skilter verify --manifest` reads'
mcp\t'The entries that `skills/list` would return'
sha256sum\t'What `sha256sum -c` reads: inside the skill if there is one, else from here'"
complete -c skilter -n "__fish_skilter_using_subcommand manifest" -l skill -d 'Only the skill of this name (repeatable)' -r
complete -c skilter -n "__fish_skilter_using_subcommand manifest" -l store -d 'The store of snapshots [default: .skilter/store in the project]' -r -f -a "(__fish_complete_directories)"
complete -c skilter -n "__fish_skilter_using_subcommand manifest" -l header -d 'A header for an MCP server that is named here (repeatable)' -r
complete -c skilter -n "__fish_skilter_using_subcommand manifest" -l protocol -d 'The MCP revision to speak [default: the newest that the server knows]' -r
complete -c skilter -n "__fish_skilter_using_subcommand manifest" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c skilter -n "__fish_skilter_using_subcommand manifest" -l trust -d 'Consent to the commands and credentials that the project\'s files name'
complete -c skilter -n "__fish_skilter_using_subcommand manifest" -s q -l quiet -d 'Print errors and data only'
complete -c skilter -n "__fish_skilter_using_subcommand manifest" -s v -l verbose -d 'Print more, such as findings of the level info'
complete -c skilter -n "__fish_skilter_using_subcommand manifest" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c skilter -n "__fish_skilter_using_subcommand pack" -l version -d 'The version [default: metadata.version, else the start of the digest]' -r
complete -c skilter -n "__fish_skilter_using_subcommand pack" -l target -d 'Also refuse what these agents or hosts would refuse' -r
complete -c skilter -n "__fish_skilter_using_subcommand pack" -l format -d 'How to print the snapshots' -r -f -a "human\t''
json\t''"
complete -c skilter -n "__fish_skilter_using_subcommand pack" -l skill -d 'Only the skill of this name (repeatable)' -r
complete -c skilter -n "__fish_skilter_using_subcommand pack" -l store -d 'The store of snapshots [default: .skilter/store in the project]' -r -f -a "(__fish_complete_directories)"
complete -c skilter -n "__fish_skilter_using_subcommand pack" -l header -d 'A header for an MCP server that is named here (repeatable)' -r
complete -c skilter -n "__fish_skilter_using_subcommand pack" -l protocol -d 'The MCP revision to speak [default: the newest that the server knows]' -r
complete -c skilter -n "__fish_skilter_using_subcommand pack" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c skilter -n "__fish_skilter_using_subcommand pack" -l trust -d 'Consent to the commands and credentials that the project\'s files name'
complete -c skilter -n "__fish_skilter_using_subcommand pack" -s q -l quiet -d 'Print errors and data only'
complete -c skilter -n "__fish_skilter_using_subcommand pack" -s v -l verbose -d 'Print more, such as findings of the level info'
complete -c skilter -n "__fish_skilter_using_subcommand pack" -s h -l help -d 'Print help'
complete -c skilter -n "__fish_skilter_using_subcommand list" -l format -d 'How to print the list' -r -f -a "human\t''
json\t''"
complete -c skilter -n "__fish_skilter_using_subcommand list" -l skill -d 'Only the skill of this name (repeatable)' -r
complete -c skilter -n "__fish_skilter_using_subcommand list" -l store -d 'The store of snapshots [default: .skilter/store in the project]' -r -f -a "(__fish_complete_directories)"
complete -c skilter -n "__fish_skilter_using_subcommand list" -l header -d 'A header for an MCP server that is named here (repeatable)' -r
complete -c skilter -n "__fish_skilter_using_subcommand list" -l protocol -d 'The MCP revision to speak [default: the newest that the server knows]' -r
complete -c skilter -n "__fish_skilter_using_subcommand list" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c skilter -n "__fish_skilter_using_subcommand list" -l trust -d 'Consent to the commands and credentials that the project\'s files name'
complete -c skilter -n "__fish_skilter_using_subcommand list" -s q -l quiet -d 'Print errors and data only'
complete -c skilter -n "__fish_skilter_using_subcommand list" -s v -l verbose -d 'Print more, such as findings of the level info'
complete -c skilter -n "__fish_skilter_using_subcommand list" -s h -l help -d 'Print help'
complete -c skilter -n "__fish_skilter_using_subcommand diff" -l format -d 'How to print the differences' -r -f -a "human\t''
json\t''"
complete -c skilter -n "__fish_skilter_using_subcommand diff" -l skill -d 'Only the skill of this name (repeatable)' -r
complete -c skilter -n "__fish_skilter_using_subcommand diff" -l store -d 'The store of snapshots [default: .skilter/store in the project]' -r -f -a "(__fish_complete_directories)"
complete -c skilter -n "__fish_skilter_using_subcommand diff" -l header -d 'A header for an MCP server that is named here (repeatable)' -r
complete -c skilter -n "__fish_skilter_using_subcommand diff" -l protocol -d 'The MCP revision to speak [default: the newest that the server knows]' -r
complete -c skilter -n "__fish_skilter_using_subcommand diff" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c skilter -n "__fish_skilter_using_subcommand diff" -l trust -d 'Consent to the commands and credentials that the project\'s files name'
complete -c skilter -n "__fish_skilter_using_subcommand diff" -s q -l quiet -d 'Print errors and data only'
complete -c skilter -n "__fish_skilter_using_subcommand diff" -s v -l verbose -d 'Print more, such as findings of the level info'
complete -c skilter -n "__fish_skilter_using_subcommand diff" -s h -l help -d 'Print help'
complete -c skilter -n "__fish_skilter_using_subcommand verify" -l manifest -d 'Check the sources against this output of `skilter manifest`' -r -F
complete -c skilter -n "__fish_skilter_using_subcommand verify" -l format -d 'How to print the results' -r -f -a "human\t''
json\t''"
complete -c skilter -n "__fish_skilter_using_subcommand verify" -l skill -d 'Only the skill of this name (repeatable)' -r
complete -c skilter -n "__fish_skilter_using_subcommand verify" -l store -d 'The store of snapshots [default: .skilter/store in the project]' -r -f -a "(__fish_complete_directories)"
complete -c skilter -n "__fish_skilter_using_subcommand verify" -l header -d 'A header for an MCP server that is named here (repeatable)' -r
complete -c skilter -n "__fish_skilter_using_subcommand verify" -l protocol -d 'The MCP revision to speak [default: the newest that the server knows]' -r
complete -c skilter -n "__fish_skilter_using_subcommand verify" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c skilter -n "__fish_skilter_using_subcommand verify" -l allow-empty -d 'Pass where there is no snapshot or synced skill yet, as a hook should'
complete -c skilter -n "__fish_skilter_using_subcommand verify" -l trust -d 'Consent to the commands and credentials that the project\'s files name'
complete -c skilter -n "__fish_skilter_using_subcommand verify" -s q -l quiet -d 'Print errors and data only'
complete -c skilter -n "__fish_skilter_using_subcommand verify" -s v -l verbose -d 'Print more, such as findings of the level info'
complete -c skilter -n "__fish_skilter_using_subcommand verify" -s h -l help -d 'Print help'
complete -c skilter -n "__fish_skilter_using_subcommand push" -l server -d 'Offer the pushed skills on this HasMCP server' -r
complete -c skilter -n "__fish_skilter_using_subcommand push" -l id -d 'Push one skill to this id, where its name is ambiguous or not listed' -r
complete -c skilter -n "__fish_skilter_using_subcommand push" -l format -d 'How to print the plan or its outcome' -r -f -a "human\t''
json\t''"
complete -c skilter -n "__fish_skilter_using_subcommand push" -l skill -d 'Only the skill of this name (repeatable)' -r
complete -c skilter -n "__fish_skilter_using_subcommand push" -l store -d 'The store of snapshots [default: .skilter/store in the project]' -r -f -a "(__fish_complete_directories)"
complete -c skilter -n "__fish_skilter_using_subcommand push" -l header -d 'A header for an MCP server that is named here (repeatable)' -r
complete -c skilter -n "__fish_skilter_using_subcommand push" -l protocol -d 'The MCP revision to speak [default: the newest that the server knows]' -r
complete -c skilter -n "__fish_skilter_using_subcommand push" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c skilter -n "__fish_skilter_using_subcommand push" -l dry-run -d 'Print the plan and change nothing'
complete -c skilter -n "__fish_skilter_using_subcommand push" -l force -d 'Also replace content that this project has not seen'
complete -c skilter -n "__fish_skilter_using_subcommand push" -l prune -d 'Delete this project\'s skills whose folder is gone from a SOURCE'
complete -c skilter -n "__fish_skilter_using_subcommand push" -l trust -d 'Consent to the commands and credentials that the project\'s files name'
complete -c skilter -n "__fish_skilter_using_subcommand push" -s q -l quiet -d 'Print errors and data only'
complete -c skilter -n "__fish_skilter_using_subcommand push" -s v -l verbose -d 'Print more, such as findings of the level info'
complete -c skilter -n "__fish_skilter_using_subcommand push" -s h -l help -d 'Print help'
complete -c skilter -n "__fish_skilter_using_subcommand serve" -l http -d 'Listen for HTTP on HOST:PORT, or on a PORT of loopback, instead of using stdio' -r
complete -c skilter -n "__fish_skilter_using_subcommand serve" -l allow-host -d 'Accept requests for this host name, as behind a proxy (repeatable)' -r
complete -c skilter -n "__fish_skilter_using_subcommand serve" -l allow-origin -d 'Accept requests from this origin, such as https://example.com:443 (repeatable)' -r
complete -c skilter -n "__fish_skilter_using_subcommand serve" -l skill -d 'Only the skill of this name (repeatable)' -r
complete -c skilter -n "__fish_skilter_using_subcommand serve" -l store -d 'The store of snapshots [default: .skilter/store in the project]' -r -f -a "(__fish_complete_directories)"
complete -c skilter -n "__fish_skilter_using_subcommand serve" -l header -d 'A header for an MCP server that is named here (repeatable)' -r
complete -c skilter -n "__fish_skilter_using_subcommand serve" -l protocol -d 'The MCP revision to speak [default: the newest that the server knows]' -r
complete -c skilter -n "__fish_skilter_using_subcommand serve" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c skilter -n "__fish_skilter_using_subcommand serve" -l dynamic -d 'Read folders again at each request, and publish no digests'
complete -c skilter -n "__fish_skilter_using_subcommand serve" -l no-tools -d 'Leave out list_skills, load_skill and load_skill_resource'
complete -c skilter -n "__fish_skilter_using_subcommand serve" -l writable -d 'Let clients add and replace skills, with create_skill'
complete -c skilter -n "__fish_skilter_using_subcommand serve" -l allow-scripts -d 'Let clients run local skills\' scripts as you, with execute_skill_script'
complete -c skilter -n "__fish_skilter_using_subcommand serve" -l public -d 'Listen off loopback without a token, so that anyone can read the skills'
complete -c skilter -n "__fish_skilter_using_subcommand serve" -l trust -d 'Consent to the commands and credentials that the project\'s files name'
complete -c skilter -n "__fish_skilter_using_subcommand serve" -s q -l quiet -d 'Print errors and data only'
complete -c skilter -n "__fish_skilter_using_subcommand serve" -s v -l verbose -d 'Print more, such as findings of the level info'
complete -c skilter -n "__fish_skilter_using_subcommand serve" -s h -l help -d 'Print help'
complete -c skilter -n "__fish_skilter_using_subcommand catalog" -l format -d 'How to write the catalog' -r -f -a "prompt\t'A heading, how to load a skill, and the XML'
xml\t'Only the <available_skills> block'
json\t'Each skill\'s name, description and place'"
complete -c skilter -n "__fish_skilter_using_subcommand catalog" -l inject -d 'Keep the catalog in a marked block of this file, with paths relative to it' -r -F
complete -c skilter -n "__fish_skilter_using_subcommand catalog" -l skill -d 'Only the skill of this name (repeatable)' -r
complete -c skilter -n "__fish_skilter_using_subcommand catalog" -l store -d 'The store of snapshots [default: .skilter/store in the project]' -r -f -a "(__fish_complete_directories)"
complete -c skilter -n "__fish_skilter_using_subcommand catalog" -l header -d 'A header for an MCP server that is named here (repeatable)' -r
complete -c skilter -n "__fish_skilter_using_subcommand catalog" -l protocol -d 'The MCP revision to speak [default: the newest that the server knows]' -r
complete -c skilter -n "__fish_skilter_using_subcommand catalog" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c skilter -n "__fish_skilter_using_subcommand catalog" -l check -d 'Change nothing, and exit 1 if the block is out of date'
complete -c skilter -n "__fish_skilter_using_subcommand catalog" -l trust -d 'Consent to the commands and credentials that the project\'s files name'
complete -c skilter -n "__fish_skilter_using_subcommand catalog" -s q -l quiet -d 'Print errors and data only'
complete -c skilter -n "__fish_skilter_using_subcommand catalog" -s v -l verbose -d 'Print more, such as findings of the level info'
complete -c skilter -n "__fish_skilter_using_subcommand catalog" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c skilter -n "__fish_skilter_using_subcommand sync" -l skill -d 'The same as NAME, and needs no REMOTE for a skill in the lock (repeatable)' -r
complete -c skilter -n "__fish_skilter_using_subcommand sync" -l into -d 'Install as DIR/NAME [default: under .skilter/remote, where no agent looks]' -r -f -a "(__fish_complete_directories)"
complete -c skilter -n "__fish_skilter_using_subcommand sync" -l agent -d 'Install into this agent\'s folder in the project' -r -f -a "agents\t''
claude-code\t''
codex\t''
copilot\t''
cursor\t''
gemini\t''
opencode\t''"
complete -c skilter -n "__fish_skilter_using_subcommand sync" -l remove -d 'Remove this synced skill and its pin, by name or folder (repeatable)' -r
complete -c skilter -n "__fish_skilter_using_subcommand sync" -l format -d 'How to print the outcome' -r -f -a "human\t''
json\t''"
complete -c skilter -n "__fish_skilter_using_subcommand sync" -l header -d 'A header for an MCP server that is named here (repeatable)' -r
complete -c skilter -n "__fish_skilter_using_subcommand sync" -l protocol -d 'The MCP revision to speak [default: the newest that the server knows]' -r
complete -c skilter -n "__fish_skilter_using_subcommand sync" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c skilter -n "__fish_skilter_using_subcommand sync" -l all -d 'Every skill that the remote lists'
complete -c skilter -n "__fish_skilter_using_subcommand sync" -s y -l yes -d 'Approve what is installed for an agent, without asking'
complete -c skilter -n "__fish_skilter_using_subcommand sync" -l update -d 'Show what changed upstream, and move the pins'
complete -c skilter -n "__fish_skilter_using_subcommand sync" -l check -d 'Change nothing, and exit 1 if the files or the remote differ from the lock'
complete -c skilter -n "__fish_skilter_using_subcommand sync" -l prune -d 'Remove the skills that their remote confirms gone'
complete -c skilter -n "__fish_skilter_using_subcommand sync" -l force -d 'Discard local changes to synced skills'
complete -c skilter -n "__fish_skilter_using_subcommand sync" -l dry-run -d 'Show what would be done'
complete -c skilter -n "__fish_skilter_using_subcommand sync" -l allow-dynamic -d 'Accept a skill that has no digests, and pin the bytes that arrive'
complete -c skilter -n "__fish_skilter_using_subcommand sync" -l allow-unsafe -d 'Accept a skill with safety errors'
complete -c skilter -n "__fish_skilter_using_subcommand sync" -l trust -d 'Consent to the commands and credentials that the project\'s files name'
complete -c skilter -n "__fish_skilter_using_subcommand sync" -s q -l quiet -d 'Print errors and data only'
complete -c skilter -n "__fish_skilter_using_subcommand sync" -s v -l verbose -d 'Print more, such as findings of the level info'
complete -c skilter -n "__fish_skilter_using_subcommand sync" -s h -l help -d 'Print help'
complete -c skilter -n "__fish_skilter_using_subcommand login" -l scope -d 'Ask for this scope too (repeatable)' -r
complete -c skilter -n "__fish_skilter_using_subcommand login" -l client-id -d 'A client registered beforehand; its secret, if any, is read from SKILTER_CLIENT_SECRET' -r
complete -c skilter -n "__fish_skilter_using_subcommand login" -l client-metadata-url -d 'A client metadata document, for an issuer that takes one in place of registration' -r
complete -c skilter -n "__fish_skilter_using_subcommand login" -l port -d 'The port of the redirect to http://127.0.0.1:PORT/callback [default: a free one]' -r
complete -c skilter -n "__fish_skilter_using_subcommand login" -l header -d 'A header for an MCP server that is named here (repeatable)' -r
complete -c skilter -n "__fish_skilter_using_subcommand login" -l protocol -d 'The MCP revision to speak [default: the newest that the server knows]' -r
complete -c skilter -n "__fish_skilter_using_subcommand login" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c skilter -n "__fish_skilter_using_subcommand login" -l no-browser -d 'Only print the address to visit'
complete -c skilter -n "__fish_skilter_using_subcommand login" -l allow-private-network -d 'Accept an issuer on a private network'
complete -c skilter -n "__fish_skilter_using_subcommand login" -l trust -d 'Consent to the commands and credentials that the project\'s files name'
complete -c skilter -n "__fish_skilter_using_subcommand login" -s q -l quiet -d 'Print errors and data only'
complete -c skilter -n "__fish_skilter_using_subcommand login" -s v -l verbose -d 'Print more, such as findings of the level info'
complete -c skilter -n "__fish_skilter_using_subcommand login" -s h -l help -d 'Print help'
complete -c skilter -n "__fish_skilter_using_subcommand logout" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c skilter -n "__fish_skilter_using_subcommand logout" -s q -l quiet -d 'Print errors and data only'
complete -c skilter -n "__fish_skilter_using_subcommand logout" -s v -l verbose -d 'Print more, such as findings of the level info'
complete -c skilter -n "__fish_skilter_using_subcommand logout" -s h -l help -d 'Print help'
complete -c skilter -n "__fish_skilter_using_subcommand lsp" -l target -d 'Agents or hosts in which the skills must work, beside those in skilter.toml' -r
complete -c skilter -n "__fish_skilter_using_subcommand lsp" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c skilter -n "__fish_skilter_using_subcommand lsp" -l stdio -d 'Some clients add this. There is no other transport'
complete -c skilter -n "__fish_skilter_using_subcommand lsp" -s q -l quiet -d 'Print errors and data only'
complete -c skilter -n "__fish_skilter_using_subcommand lsp" -s v -l verbose -d 'Print more, such as findings of the level info'
complete -c skilter -n "__fish_skilter_using_subcommand lsp" -s h -l help -d 'Print help'
complete -c skilter -n "__fish_skilter_using_subcommand man" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c skilter -n "__fish_skilter_using_subcommand man" -s q -l quiet -d 'Print errors and data only'
complete -c skilter -n "__fish_skilter_using_subcommand man" -s v -l verbose -d 'Print more, such as findings of the level info'
complete -c skilter -n "__fish_skilter_using_subcommand man" -s h -l help -d 'Print help'
complete -c skilter -n "__fish_skilter_using_subcommand completions" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c skilter -n "__fish_skilter_using_subcommand completions" -s q -l quiet -d 'Print errors and data only'
complete -c skilter -n "__fish_skilter_using_subcommand completions" -s v -l verbose -d 'Print more, such as findings of the level info'
complete -c skilter -n "__fish_skilter_using_subcommand completions" -s h -l help -d 'Print help'
complete -c skilter -n "__fish_skilter_using_subcommand help; and not __fish_seen_subcommand_from new lint rules manifest pack list diff verify push serve catalog sync login logout lsp man completions help" -f -a "new" -d 'Start a skill'
complete -c skilter -n "__fish_skilter_using_subcommand help; and not __fish_seen_subcommand_from new lint rules manifest pack list diff verify push serve catalog sync login logout lsp man completions help" -f -a "lint" -d 'Check skills for faults, and fix what can be fixed'
complete -c skilter -n "__fish_skilter_using_subcommand help; and not __fish_seen_subcommand_from new lint rules manifest pack list diff verify push serve catalog sync login logout lsp man completions help" -f -a "rules" -d 'List the lint rules, or explain one'
complete -c skilter -n "__fish_skilter_using_subcommand help; and not __fish_seen_subcommand_from new lint rules manifest pack list diff verify push serve catalog sync login logout lsp man completions help" -f -a "manifest" -d 'Print each skill\'s files and digests'
complete -c skilter -n "__fish_skilter_using_subcommand help; and not __fish_seen_subcommand_from new lint rules manifest pack list diff verify push serve catalog sync login logout lsp man completions help" -f -a "pack" -d 'Lint skills and store each as an immutable, reproducible zip'
complete -c skilter -n "__fish_skilter_using_subcommand help; and not __fish_seen_subcommand_from new lint rules manifest pack list diff verify push serve catalog sync login logout lsp man completions help" -f -a "list" -d 'List skills, or the stored versions of one'
complete -c skilter -n "__fish_skilter_using_subcommand help; and not __fish_seen_subcommand_from new lint rules manifest pack list diff verify push serve catalog sync login logout lsp man completions help" -f -a "diff" -d 'Show how two sources differ; exits 1 if they do'
complete -c skilter -n "__fish_skilter_using_subcommand help; and not __fish_seen_subcommand_from new lint rules manifest pack list diff verify push serve catalog sync login logout lsp man completions help" -f -a "verify" -d 'Check snapshots and synced skills offline, or any source against a manifest'
complete -c skilter -n "__fish_skilter_using_subcommand help; and not __fish_seen_subcommand_from new lint rules manifest pack list diff verify push serve catalog sync login logout lsp man completions help" -f -a "push" -d 'Lint skills and publish them to a host, a static site or a registry'
complete -c skilter -n "__fish_skilter_using_subcommand help; and not __fish_seen_subcommand_from new lint rules manifest pack list diff verify push serve catalog sync login logout lsp man completions help" -f -a "serve" -d 'Serve skills to agents over MCP'
complete -c skilter -n "__fish_skilter_using_subcommand help; and not __fish_seen_subcommand_from new lint rules manifest pack list diff verify push serve catalog sync login logout lsp man completions help" -f -a "catalog" -d 'Print the list of skills for an agent\'s prompt'
complete -c skilter -n "__fish_skilter_using_subcommand help; and not __fish_seen_subcommand_from new lint rules manifest pack list diff verify push serve catalog sync login logout lsp man completions help" -f -a "sync" -d 'Install skills from a remote, verified and pinned in skilter.lock'
complete -c skilter -n "__fish_skilter_using_subcommand help; and not __fish_seen_subcommand_from new lint rules manifest pack list diff verify push serve catalog sync login logout lsp man completions help" -f -a "login" -d 'Log in to an MCP server with OAuth, through the browser'
complete -c skilter -n "__fish_skilter_using_subcommand help; and not __fish_seen_subcommand_from new lint rules manifest pack list diff verify push serve catalog sync login logout lsp man completions help" -f -a "logout" -d 'Forget the tokens of a login'
complete -c skilter -n "__fish_skilter_using_subcommand help; and not __fish_seen_subcommand_from new lint rules manifest pack list diff verify push serve catalog sync login logout lsp man completions help" -f -a "lsp" -d 'Run the language server, for an editor'
complete -c skilter -n "__fish_skilter_using_subcommand help; and not __fish_seen_subcommand_from new lint rules manifest pack list diff verify push serve catalog sync login logout lsp man completions help" -f -a "man" -d 'Write the man pages: skilter.1, and one for each command'
complete -c skilter -n "__fish_skilter_using_subcommand help; and not __fish_seen_subcommand_from new lint rules manifest pack list diff verify push serve catalog sync login logout lsp man completions help" -f -a "completions" -d 'Print a shell\'s completion script'
complete -c skilter -n "__fish_skilter_using_subcommand help; and not __fish_seen_subcommand_from new lint rules manifest pack list diff verify push serve catalog sync login logout lsp man completions help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
